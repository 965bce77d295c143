/*
 * Checks whether a real compiler, which reads the disk, sees the files that a task's request holds.
 */
#pragma once

#include "client/exec/task.h"

/* Returns whether the source is given to the compiler on its standard input. */
bool disk_inputs_start_at_stdin(const struct task *task);

/*
 * Returns whether the request holds a file that came from memory or a pipe, or had a BOM removed.
 */
bool disk_inputs_are_altered(const struct task *task);

/*
 * Searches for the task's files again, and returns whether each path that the search tries is as it
 * was: the same file with the same bytes, or still absent. The check costs as much as loading the
 * task did, however many other files the batch has.
 */
bool disk_inputs_are_unchanged(const struct task *task);
