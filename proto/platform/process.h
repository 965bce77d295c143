/*
 * Runs other processes without an event loop. A function that returns int gives 0 or an errno
 * value.
 */
#pragma once

#include "proto/platform/handle.h"
#include "proto/platform/process_end.h"
#include "proto/platform/process_spec.h"

/* A child whose two output streams are kept in memory, so it never blocks on them. */
struct process {
    uint32_t id;
    struct handle exit;   /* ready once the child has ended; closed if the system lacks this */
    struct handle family; /* the child's descendants, if the system groups them */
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
 * Starts a child, which does not outlive this process. Retries with backoff while the system is
 * short of processes or memory. Once all retries have failed, later calls try only once, until a
 * start succeeds.
 */
int process_start(struct process *process, const struct process_spec *spec);

/*
 * Turns off the retries of all later starts, for a program that has a better fallback than to wait.
 */
void process_forgo_retries(void);

/* Waits up to `timeout_ms`, and returns whether the child has ended. */
bool process_wait(const struct process *process, int timeout_ms);

/* Kills the child and its descendants if it still runs, and releases the struct. */
struct process_end process_finish(struct process *process, struct arena *arena);

/*
 * Starts a child and waits for its end. Returns ETIMEDOUT if the child had to be killed after
 * `timeout_ms`.
 */
int process_run(struct arena *arena, const struct process_spec *spec, uint64_t timeout_ms,
                struct process_end *end);

/*
 * Runs a program in place of this process, with the same streams and working folder. Returns only
 * on failure.
 */
int process_replace(const struct process_spec *spec);

/*
 * Starts a program that lives on by itself, with no terminal, and with copies of `handles` and of
 * nothing else. Returns once the program has called process_take_over(), which fails in any other
 * process.
 */
int process_detach(const struct strings *arguments, const struct handle *handles, size_t count);
bool process_take_over(struct handle *handles, size_t count);

/* Returns whether a start that failed with `error` may succeed later. */
bool process_error_is_passing(int error);

/* Returns this process's environment with `overrides` applied, as an array that ends with null. */
char **process_environment(struct arena *arena, const struct strings *overrides);

/*
 * Makes a process's allocations fail some way past `max_memory`, on a system that pages a growing
 * process out so that its resident size may never reach that limit. If `child` is null, the cap
 * applies to this process.
 */
void process_cap_memory(const struct process *child, uint64_t max_memory);

/* Returns the resident size of a process, or 0 if the process is gone or cannot be seen. */
uint64_t process_resident_bytes(uint32_t id);
uint64_t process_family_resident_bytes(uint32_t id); /* includes the descendants */

/* Returns the text that a child wrote, converted to UTF-8 with lines that end in LF. */
struct slice process_text(struct arena *arena, struct slice bytes);
