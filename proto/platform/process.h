/*
 * Runs other processes without an event loop. A function that returns int gives 0 or an errno
 * value.
 */
#pragma once

#include "proto/platform/handle.h"
#include "proto/platform/process_end.h"
#include "proto/platform/process_spec.h"

/*
 * A child process. Its stdout and stderr go to unnamed files, in memory where possible, so the
 * child never blocks on them.
 */
struct process {
    uint32_t id;
    /*
     * A handle that can be waited on for the child's end. It is a closed handle if the system has
     * no such thing.
     */
    struct handle exit;
    struct handle family; /* on Windows, the job object of the child and its descendants */
    struct handle output;
    struct handle errors;
    uint64_t started_us;
    /* If the system cannot kill a child when its parent ends, a guard process does that. */
    struct process_guard {
        uint32_t id;        /* the guard's process id; 0 if there is no guard */
        struct handle pipe; /* the guard kills the child when this pipe closes */
    } guard;
};

/*
 * Starts a child, which does not outlive this process. Retries with backoff while the system is
 * short of processes or memory. Once all retries have failed, later calls try only once, until a
 * start succeeds.
 */
int process_start(struct process *process, const struct process_spec *spec);

/*
 * Makes all later calls of process_start() try only once. This is for a program that has a better
 * fallback than waiting.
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
 * process_detach() starts a program that outlives this process and has no terminal. The program
 * gets copies of `handles` and of no other handle. It must call process_take_over() to receive
 * them, and process_detach() returns once it has. process_take_over() returns false in a process
 * that was not given the handles.
 */
int process_detach(const struct strings *arguments, const struct handle *handles, size_t count);
bool process_take_over(struct handle *handles, size_t count);

/* Returns whether a start that failed with `error` may succeed later. */
bool process_error_is_passing(int error);

/* Returns this process's environment with `overrides` applied, as an array that ends with null. */
char **process_environment(struct arena *arena, const struct strings *overrides);

/*
 * Makes a process's allocations fail once its memory is well above `max_memory`. Only Windows does
 * this, because it pages a growing process out, so that the resident size may never reach
 * `max_memory`. If `child` is null, the cap applies to this process.
 */
void process_cap_memory(const struct process *child, uint64_t max_memory);

/* Returns the resident size of a process, or 0 if the process is gone or cannot be seen. */
uint64_t process_resident_bytes(uint32_t id);
uint64_t process_family_resident_bytes(uint32_t id); /* includes the descendants */

/* Returns the text that a child wrote, converted to UTF-8 with lines that end in LF. */
struct slice process_text(struct arena *arena, struct slice bytes);
