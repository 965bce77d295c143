/* Other processes, without an event loop. Ints returned are 0 or an errno value. */
#pragma once

#include "proto/platform/handle.h"
#include "proto/platform/process_end.h"
#include "proto/platform/process_spec.h"

/* A child whose two output streams are kept in memory, so it never blocks on them. */
struct process {
    uint32_t id;
    struct handle exit;   /* ready once it has ended; closed if the system has no such thing */
    struct handle family; /* its descendants, if the system groups them */
    struct handle output;
    struct handle errors;
    uint64_t started_us;
    /* Where the system cannot end a child together with its parent, another process does that. */
    struct process_guard {
        uint32_t id;        /* 0 if there is none */
        struct handle pipe; /* the guard kills the child when this closes */
    } guard;
};

/*
 * The child does not outlive this process. Retries, with backoff, while the system is short of
 * processes or memory. Once that has been in vain, it tries only once until a start succeeds.
 */
int process_start(struct process *process, const struct process_spec *spec);

/* From now on, every start is tried once: the program has something better to do than wait. */
void process_forgo_retries(void);

/* Waits up to `timeout_ms`, and says whether the child has ended. */
bool process_wait(const struct process *process, int timeout_ms);

/* Kills the child and its descendants if it still runs, and releases the struct. */
struct process_end process_finish(struct process *process, struct arena *arena);

/* Starts and finishes a child. ETIMEDOUT if it had to be killed after `timeout_ms`. */
int process_run(struct arena *arena, const struct process_spec *spec, uint64_t timeout_ms,
                struct process_end *end);

/* Runs a program in this one's place, with its streams and its folder. Returns only on failure. */
int process_replace(const struct process_spec *spec);

/*
 * Starts a program that lives on by itself, with no terminal, and with copies of `handles` and of
 * nothing else. Returns once it has called process_take_over(), which fails in any other process.
 */
int process_detach(const struct strings *arguments, const struct handle *handles, size_t count);
bool process_take_over(struct handle *handles, size_t count);

/* Whether a start that failed with `error` may succeed later. */
bool process_error_is_passing(int error);

/* Our environment with `overrides` on top of it, and then a null. */
char **process_environment(struct arena *arena, const struct strings *overrides);

/*
 * Where a system pages a growing process out, its resident size may never reach `max_memory`. There
 * this makes its allocations fail some way past that. With null `child`, it is for this process.
 */
void process_cap_memory(const struct process *child, uint64_t max_memory);

/* 0 if the process is gone, or cannot be seen. */
uint64_t process_resident_bytes(uint32_t id);
uint64_t process_family_resident_bytes(uint32_t id); /* with its descendants */

/* What a child wrote as text, in UTF-8 and with lines that end in LF. */
struct slice process_text(struct arena *arena, struct slice bytes);
