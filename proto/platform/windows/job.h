/* Job objects, which limit processes and end them with whoever holds the job. */
#pragma once

#include "proto/platform/windows/win32.h"

/* Puts a process, and all that it starts from now on, in a new job. Closing that ends them. */
struct handle job_make_family(HANDLE process);

/* The same for this process, made on first use. Never close it. */
struct handle job_own_family(void);

/* The family of the process with this id; closed if it has none. It can only be read. */
struct handle job_open_family(uint32_t id);

/* 0 sets no limit. */
void job_limit_family(struct handle family, size_t max_committed);

/* For children that must end with this process. What they start is not in it. Never close it. */
struct handle job_of_children(void);
