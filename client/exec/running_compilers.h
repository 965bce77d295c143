/* Supervises the real compilers that a batch runs for the tasks in its window. */
#pragma once

#include "client/exec/request_window.h"

/*
 * Starts the task's compiler. Starts nothing, sets `result` and returns false if the task's typed
 * command has run already, or if there is no program to start. In the second case the result's
 * cause is `problem`.
 */
bool running_compilers_start(struct task *task, const struct setup *setup, struct fork_offer offer,
                             const char *problem, struct result *result);

/*
 * Fills `handles` with the handles to wait on. Returns how many milliseconds may pass before the
 * compilers must be polled, or -1 if none is running.
 */
int running_compilers_watch(const struct request_window *window, struct other_handles *handles);

/*
 * Polls the compilers of the tasks whose ids are `*next_id` or higher, and returns the first task
 * whose compiler has ended, with its `result`. Returns null if there is none. Never waits.
 */
struct task *running_compilers_next_ended(const struct request_window *window, size_t *next_id,
                                          struct result *result);
