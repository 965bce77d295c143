/* The process's log. It goes nowhere until it is given a place. Any thread may write to it. */
#pragma once

#include "proto/base/buf.h"

void log_to_stderr(void);

/* Keeps `path` under 64 KiB, with the lines before that in `path`.old. Borrows `path`. */
void log_to_file(const char *path);

void log_printf(const char *format, ...) PRINTF_LIKE(1, 2);
