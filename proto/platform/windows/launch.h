/* Starts a process, for both supervised and detached children. */
#pragma once

#include "proto/platform/process_spec.h"
#include "proto/platform/windows/win32.h"

enum { STREAM_COUNT = 3 };

/*
 * Starts the program, and returns 0 or an errno value. The child inherits copies of those `streams`
 * that are open, and no other handle. If `job` is open, the child is created inside that job. If
 * the child were added afterwards, it would be left behind if this process died in between.
 */
int launch_program(const struct process_spec *spec, const struct handle streams[STREAM_COUNT],
                   DWORD flags, struct handle job, PROCESS_INFORMATION *child);
