/*
 * Windows job objects, which limit a group of processes and kill the group when the job's last
 * handle is closed. A family is the job that holds one process and its descendants.
 */
#pragma once

#include "proto/platform/windows/win32.h"

/*
 * Puts a process, and all that it starts from now on, in a new job. Closing the job ends them all.
 */
struct handle job_make_family(HANDLE process);

/* Returns this process's family, and makes it on first use. Never close the handle. */
struct handle job_own_family(void);

/*
 * Opens the family of the process with this id, for queries only. Returns a closed handle if the
 * process has no family.
 */
struct handle job_open_family(uint32_t id);

/* Limits the memory that the job's processes may commit together. 0 means no limit. */
void job_limit_family(struct handle family, size_t max_committed);

/*
 * Returns the job for children that must end with this process. The processes that those children
 * start are not in the job. Never close the handle.
 */
struct handle job_of_children(void);
