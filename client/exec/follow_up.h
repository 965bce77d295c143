/* Some replies hold no answer, but say how to ask again. This file changes the task accordingly. */
#pragma once

#include "client/exec/task.h"

/* Returns whether the task's reply calls for another attempt. */
bool follow_up_is_needed(const struct task *task);

/* Changes an unsent task for its next attempt. The task may fail instead, at a limit. */
void follow_up_prepare(struct task *task);
