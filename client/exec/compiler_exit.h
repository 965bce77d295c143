/* How a real compiler's end is judged, whatever it was asked to do. */
#pragma once

#include "proto/platform/process.h"
#include "proto/result.h"

/*
 * Starts a result with the compiler's streams. It is a failure, with its cause if the compiler gave
 * none, unless the compiler exited with 0: then it is for the caller to check what was made.
 */
struct result compiler_exit_judge(struct arena *arena, const struct process_end *end);

bool compiler_exit_is_clean(const struct process_end *end);
