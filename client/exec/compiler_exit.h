/* Judges how a real compiler ended, whatever the compiler was asked to do. */
#pragma once

#include "proto/platform/process.h"
#include "proto/result.h"

/*
 * Returns a result that holds the compiler's output streams. The result is a failure, and has a
 * cause if the compiler printed none. If the compiler exited with 0, the caller must check the
 * outputs and turn the result into a success.
 */
struct result compiler_exit_judge(struct arena *arena, const struct process_end *end);

bool compiler_exit_is_clean(const struct process_end *end);
