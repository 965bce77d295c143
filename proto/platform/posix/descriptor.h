/* Handles as the descriptors that they are on Linux. Ints returned are 0 or an errno value. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

/* -1 for a closed handle. */
static inline int descriptor_of(struct handle handle)
{
    return (int)handle.opaque - 1;
}

static inline struct handle handle_of_descriptor(int fd)
{
    return (struct handle){fd + 1};
}

/* Takes what a system call returned, with errno as it left it. */
int descriptor_take(int fd, struct handle *handle);

/* Moves one that took the place of a closed standard stream, where it would get that stream's
 * bytes. */
int descriptor_lift(struct handle *handle);

/* Makes a file in memory that holds `bytes`. */
int descriptor_in_memory(struct slice bytes, struct handle *file);

/* Reads all of such a file, and closes it. */
struct slice descriptor_take_bytes(struct arena *arena, struct handle *file);

/* Whether the other end of a local socket is this user's. */
bool descriptor_peer_is_us(int fd);
