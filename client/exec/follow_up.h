/*
 * Prepares a task for another attempt, after a reply which says that the request lacks an include,
 * or that the command must run as typed.
 */
#pragma once

#include "client/exec/task.h"

/* Returns whether the task's reply calls for another attempt. */
bool follow_up_is_needed(const struct task *task);

/* Changes an unsent task for its next attempt. Fails the task instead if it exceeds a limit. */
void follow_up_prepare(struct task *task);
