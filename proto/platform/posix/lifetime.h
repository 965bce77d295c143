/* Makes a child end when its parent ends, even if the parent is killed. */
#pragma once

#include "proto/platform/process.h"

#include <sys/types.h>

/*
 * Returns the `parent` for a child that the calling thread is about to start: this process's id if
 * the system can bind that child to this process, and 0 if the child needs a guard.
 */
pid_t lifetime_parent(void);

/* A child calls this function between fork() and exec. It must give up if the result is false. */
bool lifetime_prepare_child(pid_t parent);

/* The parent calls this function once the child runs. It may set the child's `exit` and `guard`. */
void lifetime_watch_child(struct process *child);

/* Undoes lifetime_watch_child(). Call it before reaping the child, whose id may then be reused. */
void lifetime_release_child(struct process *child);

/* Binds this process to its parent. It is for a program that process_start() did not start. */
void lifetime_end_with_parent(void);
