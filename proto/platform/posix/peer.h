/* Finds out who is at the other end of a local socket. */
#pragma once

#include <stdbool.h>

/*
 * Returns whether the peer runs as this process's user. `path` is the socket's file that `fd` was
 * connected to, or null if there is none, as for a connection that was accepted.
 */
bool peer_is_this_user(int fd, const char *path);
