/* Makes a child end when its parent ends, even if the parent is killed. */
#pragma once

#include "proto/platform/process.h"

#include <sys/types.h>

/*
 * Returns the `parent` for a child that the calling thread is about to start: this process's id if
 * the system can bind that child to this process, and 0 if the child needs a guard.
 */
pid_t lifetime_parent(void);

/*
 * A child calls this function between fork() and exec. The child must give up if the result is
 * false.
 */
bool lifetime_prepare_child(pid_t parent);

/*
 * Returns a handle that is ready once the child has ended. The handle is closed if the system has
 * no such thing.
 */
struct handle lifetime_open_exit(pid_t child);

/* Binds this process to its parent. It is for a program that process_start() did not start. */
void lifetime_end_with_parent(void);
