/*
 * Runs one command of a real compiler, and enforces its limits. The command runs as the client's
 * child, which is called a plain run, or in a fork server that the daemon has offered.
 *
 * The result of a server's run is used only if it is a success. After any other outcome, the
 * command is repeated as a plain run, and the two runs are compared. If the offer has
 * `needs_check`, the plain run comes first and gives the result, and the server's run is only
 * compared with it.
 */
#pragma once

#include "proto/fork_offer.h"
#include "proto/limits.h"
#include "proto/platform/fork_call.h"

struct compiler_command {
    struct process_spec spec;
    struct strings files; /* the files that a successful run writes; a check compares them */
    struct fork_offer offer;
    struct limits limits;
};

struct compiler_process {
    /* These members are set once the process has ended. */
    struct process_end end;
    int launch_error;  /* an errno value if the compiler could not be started, and otherwise 0 */
    const char *limit; /* describes the limit that the compiler exceeded, or null */
    enum fork_outcome fork_outcome;
    uint64_t started_us;

    struct arena *arena;
    struct compiler_command command;
    enum { PHASE_SERVED, PHASE_PLAIN, PHASE_CHECK, PHASE_ENDED } phase;
    struct process plain;
    struct fork_call call;
    uint64_t call_deadline_us;   /* by when the server must have started the compiler */
    uint64_t attempt_started_us; /* a plain run and a server's run each get the whole time limit */
    uint64_t polled_us;
    const struct process_end *served_failure; /* how the server's run failed, or null */
    struct slice *plain_files;                /* the plain run's files, kept during a check */
};

/*
 * Starts the command, and borrows what the command points to. If the compiler cannot be started,
 * `launch_error` is set, and the next poll reports that the compiler has ended.
 */
void compiler_process_start(struct compiler_process *process, struct arena *arena,
                            const struct compiler_command *command);

/*
 * Returns a handle that is ready when compiler_process_poll() has something to report. The handle
 * is closed if there is nothing to wait on.
 */
struct handle compiler_process_handle(const struct compiler_process *process);

/* Returns whether the compiler has ended, or was killed at a limit. Never waits. */
bool compiler_process_poll(struct compiler_process *process);

/* Kills the compiler if it still runs. */
void compiler_process_cancel(struct compiler_process *process);
