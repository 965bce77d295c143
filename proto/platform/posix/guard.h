/* A guard is a shell that reads a pipe from this process, and kills a child when the pipe closes.
 */
#pragma once

#include "proto/platform/process.h"

/* Sets the child's `guard`. If no process or descriptor is left, the child runs without one. */
void guard_start(struct process *child);

/* Ends the child's guard, if it has one. */
void guard_stop(struct process *child);
