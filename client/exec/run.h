/* Runs a real compiler for a task, enforces its limits, and retries once if the compiler dies. */
#pragma once

#include "client/exec/task.h"

/*
 * Starts the compiler, sets `task->run`, and borrows the offer. If the compiler cannot be started,
 * the next run_poll() reports that as a failure.
 */
void run_start(struct task *task, const struct setup *setup, struct fork_offer offer);

/* Returns a handle that is ready when run_poll() has something to report, or a closed handle. */
struct handle run_handle(const struct task *task);

/*
 * Returns whether the run has ended or was killed at a limit. If so, sets `result` and
 * `task->fork_outcome`, and clears `task->run`. Never waits.
 */
bool run_poll(struct task *task, struct result *result);

/* Kills the compiler, if there is one. */
void run_cancel(struct task *task);
