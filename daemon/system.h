/* What the daemon needs of its system, beyond what libuv and proto/platform/ give. */
#pragma once

#include "proto/platform/process.h"

#include <uv.h>

/* Call it first: failed writes give errors, new files are private, and handles are plenty. */
void system_init(void);

/* The socket that a service manager listens on for us; closed if there is none. */
struct handle system_take_socket(void);

/* Tells a service manager, if there is one, "READY=1" or "STOPPING=1". */
void system_notify(const char *state);

/* Takes a handle, and gives it in libuv's form. Close that with system_close_file(). */
uv_file system_file_of(struct handle handle);
void system_close_file(uv_file file);

/* Keeps the peer from seeing the pipe's end until this process exits. */
void system_keep_open(const uv_pipe_t *pipe);

/* The errno value for an error of libuv's. */
int system_error_of(int uv_error);

/* A child's end, from the arguments of libuv's exit callback. */
struct process_end system_end_of(int64_t status, int signal);
