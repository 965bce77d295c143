/* When an exception ends a process, the exception's code becomes the process's exit code. */
#pragma once

#include "proto/platform/process_end.h"

/* Decides whether an exit code stands for a crash or for an ordinary exit status. */
struct process_end crash_judge(uint32_t code);
