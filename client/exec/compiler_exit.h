/* Turns a real compiler's exit status and messages into a result, without reading its outputs. */
#pragma once

#include "proto/platform/process.h"
#include "proto/result.h"

/*
 * Returns a result that holds the compiler's output streams. The result is always a failure. Its
 * `cause` is set if the compiler crashed, or failed without a message. If the compiler exited with
 * 0, the caller must check the outputs and turn the result into a success.
 */
struct result compiler_exit_judge(struct arena *arena, const struct process_end *end);

bool compiler_exit_is_clean(const struct process_end *end);
