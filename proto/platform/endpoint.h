/*
 * An endpoint is the two files in a cache folder through which clients find that folder's daemon. A
 * function that returns int gives 0 or an errno value.
 *
 *   socket  the daemon's socket, or on Windows a file with the name of its pipe. Only the holder
 *           of the lock replaces this file.
 *   lock    locked for as long as the daemon lives. The daemon touches this file several times a
 *           second. That beat tells a client that a silent daemon is busy and not hung.
 *
 * However many clients start at once, one daemon results:
 *   1. Each client fails to connect, and tries to take the lock.
 *   2. The client that gets the lock listens, and hands the listener and the lock to a new daemon.
 *   3. The others try to connect again, and wait until the daemon is up.
 */
#pragma once

#include "proto/platform/file.h"

/*
 * Connects to the folder's daemon, and gives a handle for a struct stream. Returns EAGAIN if too
 * many clients are waiting. Refuses another user's daemon.
 */
int endpoint_connect(const char *folder, struct handle *stream);

/*
 * Takes the folder's lock, and makes the folder if need be. Returns EAGAIN if a daemon, or a client
 * that is starting one, holds the lock.
 */
int endpoint_lock(const char *folder, struct handle *lock);

/* Starts to listen for clients. The caller must hold the lock. */
int endpoint_listen(const char *folder, struct handle *listener);

/*
 * Removes the file `socket`, so that new clients see that no daemon is running. The holder of the
 * lock calls this function after it has closed its listener.
 */
void endpoint_withdraw(const char *folder);

void endpoint_beat(struct handle lock);
uint64_t endpoint_last_beat_ns(const char *folder);
bool endpoint_is_beating(const char *folder);

/*
 * Returns whether `lock` is still the folder's lock file. That stops being true once the folder has
 * been removed or replaced.
 */
bool endpoint_is_ours(const char *folder, struct handle lock);
