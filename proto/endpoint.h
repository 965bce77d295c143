/*
 * Where a cache folder's daemon is found. A function that returns a descriptor gives a negative
 * errno value on failure.
 *
 *   socket  what the daemon listens on. Only the holder of the lock replaces it.
 *   lock    held for as long as the daemon lives. It touches the file every second, which tells
 *           a client that a silent daemon is busy and not hung.
 *
 * However many clients start at once, one daemon results:
 *   1. Each fails to connect, and tries the lock.
 *   2. The one that gets it binds the socket, and hands both descriptors to a new daemon.
 *   3. The others try to connect again. They wait in the socket's backlog until the daemon is up.
 */
#pragma once

#include "proto/base/file.h"

#include <sys/types.h>

/* The descriptors that a client hands to the daemon it starts. */
enum { ENDPOINT_SOCKET_FD = 3, ENDPOINT_LOCK_FD = 4 };

/* Does not block; -EAGAIN means that the backlog is full. Refuses another user's daemon. */
int endpoint_connect(const char *folder);

/* Makes the folder if need be. -EWOULDBLOCK if a daemon, or a client starting one, holds it. */
int endpoint_lock(const char *folder);

/* The caller holds the lock. */
int endpoint_listen(const char *folder);

bool endpoint_peer_is_us(int fd);

void endpoint_beat(int lock_fd);
uint64_t endpoint_last_beat_ns(const char *folder);
bool endpoint_is_beating(const char *folder);

/* False once the folder has been removed or replaced. */
bool endpoint_is_ours(const char *folder, int lock_fd);
