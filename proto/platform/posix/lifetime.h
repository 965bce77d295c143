/* Makes a child end when its parent ends, even if the parent is killed. */
#pragma once

#include "proto/platform/process.h"

#include <sys/types.h>

/*
 * Returns the `parent` to pass to lifetime_prepare_child(), for a child that the calling thread is
 * about to start. That is this process's id if the system can kill the child when this process
 * ends, and 0 if the child needs a guard (see guard.h).
 */
pid_t lifetime_parent(void);

/*
 * A child calls this function between fork() and exec, to be killed when `parent` ends. Returns
 * false if the parent has ended already, and the child must then exit.
 */
bool lifetime_prepare_child(pid_t parent);

/*
 * Returns a handle that becomes readable once the child has ended, or a closed handle if the system
 * has no such thing.
 */
struct handle lifetime_open_exit(pid_t child);

/* Makes this process end when its parent does. For a program that process_start() did not start. */
void lifetime_end_with_parent(void);
