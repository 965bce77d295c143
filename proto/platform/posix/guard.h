/*
 * A guard is a shell that reads a child's id from a pipe, and kills that child when this process's
 * end of the pipe closes. The guard starts first, so that the child never runs unguarded.
 */
#pragma once

#include "proto/platform/process.h"

/*
 * Starts the guard, and must be called before fork(). If no process or descriptor is left, the
 * child runs without a guard.
 */
void guard_start(struct process *child);

/* The child calls this function between fork() and exec, to give its id to the guard. */
void guard_report(const struct process *child);

/* Ends the child's guard, if it has one. */
void guard_stop(struct process *child);
