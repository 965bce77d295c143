/* A process that an exception ends has the exception's code for its exit code. */
#pragma once

#include "proto/platform/process_end.h"

/* Tells a crash from an exit status. */
struct process_end crash_judge(uint32_t code);
