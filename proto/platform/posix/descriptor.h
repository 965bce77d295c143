/*
 * Converts between handles and file descriptors, and makes descriptors. Every new descriptor is
 * closed on exec. A function that returns int gives 0 or an errno value.
 */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

/* Returns the handle's descriptor, or -1 for a closed handle. */
static inline int descriptor_of(struct handle handle)
{
    return (int)handle.opaque - 1;
}

static inline struct handle handle_of_descriptor(int fd)
{
    return (struct handle){fd + 1};
}

/*
 * Makes a handle from the descriptor that a system call returned. If `fd` is negative, returns
 * errno, which must be as that call left it.
 */
int descriptor_take(int fd, struct handle *handle);

/*
 * Moves a descriptor to a number above 2. A new descriptor gets 0, 1 or 2 if that standard stream
 * is closed, and would then receive the bytes that are meant for the stream.
 */
int descriptor_lift(struct handle *handle);

/* Makes a file that has no name and holds `bytes`. */
int descriptor_unnamed_file(struct slice bytes, struct handle *file);

/* Reads all of a file that has no name, and closes it. */
struct slice descriptor_take_bytes(struct arena *arena, struct handle *file);

/* Makes an empty file that has no name. */
int descriptor_new_file(struct handle *file);

/* Makes a pipe. The first end is the one to read from. */
int descriptor_new_pipe(struct handle ends[2]);

/* These functions make local stream sockets that do not block. */
int descriptor_new_socket(struct handle *opened);
int descriptor_new_socket_pair(struct handle ends[2]);
int descriptor_accept(int listener, struct handle *accepted);

/* Works as dup2() does, but sets close-on-exec. A child may call this between fork() and exec. */
int descriptor_copy_to(int from, int to);

/* Closes `first` and all higher descriptors. A child may call this function before its exec. */
void descriptor_close_from(int first);
