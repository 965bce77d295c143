/* The start of a process, however it is then looked after. Each returns 0 or an errno value. */
#pragma once

#include "proto/platform/process.h"
#include "proto/platform/windows/win32.h"

enum { STREAM_COUNT = 3 };

/* A file that holds `bytes`, stays in memory if there is room, and goes with its last handle. */
int launch_make_capture(struct slice bytes, struct handle *file);

/* The child inherits copies of the open ones of `streams`, and no other handle. */
int launch_program(const struct process_spec *spec, const struct handle streams[STREAM_COUNT],
                   DWORD flags, PROCESS_INFORMATION *child);
