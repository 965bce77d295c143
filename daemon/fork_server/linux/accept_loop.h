/*
 * The fork server's main loop. It forks a child for each client that connects, and ends when the
 * daemon closes its connection to the server.
 */
#pragma once

#include "daemon/fork_server/linux/tables.h"

/*
 * Runs the loop, and returns only in a child. By then the child has its client's descriptors,
 * working folder, environment, umask and stack limit, and `call` holds the client's arguments.
 */
void accept_loop_run(const char *secret, struct main_call *call);
