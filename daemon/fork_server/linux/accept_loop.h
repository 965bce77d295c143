/* The fork server's loop: a child for each client that connects, until the daemon hangs up. */
#pragma once

#include "daemon/fork_server/linux/tables.h"

/*
 * Returns only in a child, which by then has a client's descriptors, folder, environment, umask and
 * stack limit. It sets the arguments of `call` to that client's.
 */
void accept_loop_run(const char *secret, struct main_call *call);
