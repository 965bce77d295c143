/*
 * Named pipes that only this user, on this machine, can open. A function that returns int gives 0
 * or an errno value.
 */
#pragma once

#include "proto/platform/windows/win32.h"

/*
 * Makes one instance of a pipe, for overlapped use. If `is_first` is true, the call fails if the
 * name is taken.
 */
int pipe_create(const char *name, bool is_first, struct handle *server);

/*
 * Connects to a pipe. Returns EAGAIN if no instance is free, and EPERM if the pipe belongs to
 * another user.
 */
int pipe_open(const char *name, bool is_overlapped, struct handle *client);

/* Gets the name that a pipe was made with. Returns false if the name cannot be found. */
bool pipe_get_name(struct handle pipe, char *name, size_t room);
