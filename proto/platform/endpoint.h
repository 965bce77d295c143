/*
 * Where a cache folder's daemon is found. Ints returned are 0 or an errno value.
 *
 *   socket  leads to what the daemon listens on. Only the holder of the lock replaces it.
 *   lock    held for as long as the daemon lives. It touches the file several times a second,
 *           which tells a client that a silent daemon is busy and not hung.
 *
 * However many clients start at once, one daemon results:
 *   1. Each fails to connect, and tries the lock.
 *   2. The one that gets it listens, and hands the listener and the lock to a new daemon.
 *   3. The others try to connect again, and wait until the daemon is up.
 */
#pragma once

#include "proto/platform/file.h"

/* Gives a handle for a struct stream. EAGAIN if too many wait. Refuses another user's daemon. */
int endpoint_connect(const char *folder, struct handle *stream);

/* Makes the folder if need be. EAGAIN if a daemon, or a client starting one, holds the lock. */
int endpoint_lock(const char *folder, struct handle *lock);

/* The caller holds the lock. */
int endpoint_listen(const char *folder, struct handle *listener);

/* The lock's holder has closed its listener, and new clients must find nobody there. */
void endpoint_withdraw(const char *folder);

void endpoint_beat(struct handle lock);
uint64_t endpoint_last_beat_ns(const char *folder);
bool endpoint_is_beating(const char *folder);

/* False once the folder has been removed or replaced. */
bool endpoint_is_ours(const char *folder, struct handle lock);
