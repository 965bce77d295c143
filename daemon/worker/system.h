/* The system calls that a worker needs. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

/*
 * Makes this process end with the daemon, ignore Ctrl-C, and crash without a core dump or a dialog.
 * Returns the original standard output, for the answers. Standard output is then redirected, so
 * that nothing the compiler prints can get into an answer.
 */
struct handle system_init_worker(void);

/*
 * Keeps the system's UTF-8 locale loaded. DXC opens and frees that locale for every string that it
 * converts, which otherwise maps the locale's file dozens of times in each compile.
 */
void system_keep_utf8_locale(void);
