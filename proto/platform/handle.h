/* Something that the system has open for this process. Ints returned are 0 or an errno value. */
#pragma once

#include "proto/base/slice.h"

/* A zero-filled struct is closed. */
struct handle {
    intptr_t opaque;
};

static inline bool handle_is_open(struct handle handle)
{
    return handle.opaque != 0;
}

/* The standard streams. Bytes pass through them unchanged. */
struct handle handle_stdin(void);
struct handle handle_stdout(void);
struct handle handle_stderr(void);

/* Whether it is a terminal that takes escape sequences. */
bool handle_is_terminal(struct handle handle);

/* Waits for some bytes. `count` is 0 at the end. */
int handle_read(struct handle handle, char *data, size_t room, size_t *count);

/* Writes all of the bytes. */
int handle_write(struct handle handle, struct slice bytes);

/* May be called more than once. */
int handle_close(struct handle *handle);
