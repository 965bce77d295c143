/* What a worker needs of its system. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

/*
 * Makes this process end with the daemon, ignore Ctrl-C, and crash quietly. Returns what was its
 * standard output: whatever the compiler prints must stay out of the answers.
 */
struct handle system_init_worker(void);

/*
 * Keeps the system's UTF-8 locale loaded. DXC opens and frees that locale for every string that it
 * converts, which otherwise maps the locale's file dozens of times in each compile.
 */
void system_keep_utf8_locale(void);
