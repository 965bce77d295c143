/* The process's log. Lines are discarded until a destination is set. Any thread may write to it. */
#pragma once

#include "proto/base/buf.h"

void log_to_stderr(void);

/*
 * Sends the log to `path`, and keeps that file under 64 KiB. Older lines move to `path`.old.
 * Borrows `path`.
 */
void log_to_file(const char *path);

void log_printf(const char *format, ...) PRINTF_LIKE(1, 2);
