/* Some replies are no answer, but say how to ask again. This changes the task as they say. */
#pragma once

#include "client/exec/task.h"

/* Returns whether the task's reply is of that kind. */
bool follow_up_is_needed(const struct task *task);

/* Changes an unsent task for its next attempt. The task may fail instead, at a limit. */
void follow_up_prepare(struct task *task);
