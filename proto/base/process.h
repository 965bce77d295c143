/* Child processes, for Linux, without an event loop. Ints returned are 0 or an errno value. */
#pragma once

#include "proto/base/arena.h"

#include <sys/types.h>

struct process_spec {
    struct strings arguments;   /* the first is the program's path */
    const char *name;           /* its argv[0]; null for that path */
    struct strings environment; /* NAME=VALUE, set on top of ours */
    const struct slice *input;  /* its standard input; null to share ours */
    const char *folder;         /* its working folder; null to share ours */
};

/* A child whose two output streams are kept in memory, so it never blocks on them. */
struct process {
    pid_t pid;
    int exit_fd; /* readable once it has ended; -1 on kernels before 5.3 */
    int output_fd;
    int error_fd;
    uint64_t started_us;
};

struct process_end {
    int status; /* when `signal` is 0; -1 if another waiter took it */
    int signal;
    struct slice output;
    struct slice errors;
};

/*
 * Retries, with backoff, while the system is short of processes or memory. Once that has been in
 * vain, it tries only once until a start succeeds.
 */
int process_start(struct process *process, const struct process_spec *spec);

/* From now on, every start is tried once: the program has something better to do than wait. */
void process_forgo_retries(void);

/* Waits up to `timeout_ms`, and says whether the child has ended. */
bool process_wait(const struct process *process, int timeout_ms);

/* Kills the child and its descendants if it still runs, reaps it, and releases the struct. */
struct process_end process_finish(struct process *process, struct arena *arena);

/* Starts and finishes a child. ETIMEDOUT if it had to be killed after `timeout_ms`. */
int process_run(struct arena *arena, const struct process_spec *spec, uint64_t timeout_ms,
                struct process_end *end);

/*
 * Runs, in a session of its own, a program that forks and exits at once. It gets /dev/null for
 * its standard streams, `fds` as descriptors 3 and up, and no others.
 */
int process_detach(const struct strings *arguments, const int *fds, size_t fd_count);

/* Whether a start that failed with `error` may succeed later. */
bool process_error_is_passing(int error);

struct descriptor_limit {
    uint64_t soft;
    uint64_t hard;
};

struct descriptor_limit process_descriptor_limit(void);

/* Whether this process has a limit on its memory, or on the size of the files that it writes. */
bool process_has_size_limit(void);

/* Whether it may be in a PID namespace, whose end kills all that was started there. */
bool process_may_be_in_pid_namespace(void);

/* 0 if the process is gone, or /proc does not show it. */
uint64_t process_resident_bytes(pid_t pid);
uint64_t process_family_resident_bytes(pid_t pid); /* with its descendants */

/* For example "signal 11 (SIGSEGV, Segmentation fault)". */
const char *process_describe_signal(struct arena *arena, int signal);
