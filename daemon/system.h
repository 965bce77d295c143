/* The system calls that the daemon needs and that neither libuv nor proto/platform/ provides. */
#pragma once

#include "proto/platform/process.h"

#include <uv.h>

/*
 * Prepares the process, and must be called first. Afterwards, failed writes return errors instead
 * of raising signals, new files are private to the user, and the limit on open handles is high.
 */
void system_init(void);

/*
 * Returns the listening socket that a service manager has passed to the daemon, or a closed handle
 * if there is none.
 */
struct handle system_take_socket(void);

/* Sends `state`, which is "READY=1" or "STOPPING=1", to the service manager if there is one. */
void system_notify(const char *state);

/*
 * Takes ownership of a handle and returns it as a libuv file, which the caller closes with
 * system_close_file().
 */
uv_file system_file_of(struct handle handle);
void system_close_file(uv_file file);

/*
 * Keeps the pipe open until this process exits, so that the peer sees no end of file before then.
 */
void system_keep_open(const uv_pipe_t *pipe);

/* Returns the errno value that corresponds to a libuv error code. */
int system_error_of(int uv_error);

/* Returns how a child process ended, given the arguments of libuv's exit callback. */
struct process_end system_end_of(int64_t status, int signal);
