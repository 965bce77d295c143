/* Starts one of the system's own small programs, without a guard and without retries. */
#pragma once

#include "proto/platform/handle.h"

#include <sys/types.h>

/*
 * Starts the program. `arguments` starts with the program's path and ends with null. The program
 * has an empty environment. Its stderr is /dev/null, and so is its stdin or stdout if `input` or
 * `output` is a closed handle. Returns the program's process id, or 0 on failure.
 */
pid_t utility_start(const char *const *arguments, struct handle input, struct handle output);

/* Waits until the program has ended. */
void utility_reap(pid_t id);
