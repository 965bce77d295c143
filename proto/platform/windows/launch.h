/* The start of a process, however it is then looked after. Each returns 0 or an errno value. */
#pragma once

#include "proto/platform/process_spec.h"
#include "proto/platform/windows/win32.h"

enum { STREAM_COUNT = 3 };

/*
 * The child inherits copies of the open ones of `streams`, and no other handle. If `job` is open,
 * it is created in that: were it added afterwards, our death in between would leave it behind.
 */
int launch_program(const struct process_spec *spec, const struct handle streams[STREAM_COUNT],
                   DWORD flags, struct handle job, PROCESS_INFORMATION *child);
