/* Named pipes that only this user, on this machine, can open. Each returns 0 or an errno value. */
#pragma once

#include "proto/platform/windows/win32.h"

/* Makes one instance, for overlapped use. With `is_first`, it fails if the name is taken. */
int pipe_create(const char *name, bool is_first, struct handle *server);

/* EAGAIN if no instance is free, and EPERM if the pipe is another user's. */
int pipe_open(const char *name, bool is_overlapped, struct handle *client);

/* The name that a pipe was made with. False if it cannot be found. */
bool pipe_get_name(struct handle pipe, char *name, size_t room);
