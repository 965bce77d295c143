/* A real compiler at work for a task: started, held to its limits, and retried once if it dies. */
#pragma once

#include "client/exec/task.h"

/*
 * Sets `task->run`, and borrows the offer. A compiler that cannot be started shows as one that has
 * ended.
 */
void run_start(struct task *task, const struct setup *setup, struct fork_offer offer);

/* Ready when run_poll() has news; or closed. */
struct handle run_handle(const struct task *task);

/* If the run has ended, or had to be ended, sets `result` and `task->fork_outcome`, and clears
 * `task->run`. Never waits. */
bool run_poll(struct task *task, struct result *result);

/* Kills the compiler, if there is one. */
void run_cancel(struct task *task);
