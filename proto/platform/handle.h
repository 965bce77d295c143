/*
 * A handle is a file descriptor, or a HANDLE on Windows. A function that returns int gives 0 or an
 * errno value.
 */
#pragma once

#include "proto/base/slice.h"

/* An open file, pipe, socket or process. A zero-filled struct is a closed handle. */
struct handle {
    intptr_t opaque;
};

static inline bool handle_is_open(struct handle handle)
{
    return handle.opaque != 0;
}

/* These functions return the standard streams. The handles do not translate line endings. */
struct handle handle_stdin(void);
struct handle handle_stdout(void);
struct handle handle_stderr(void);

/* Returns whether the handle is a terminal that takes escape sequences. */
bool handle_is_terminal(struct handle handle);

/* Waits for some bytes, and reads them. Sets `count` to 0 at the end of the input. */
int handle_read(struct handle handle, char *data, size_t room, size_t *count);

/* Writes all of the bytes. */
int handle_write(struct handle handle, struct slice bytes);

/* Closes the handle. It is safe to call this function more than once. */
int handle_close(struct handle *handle);
