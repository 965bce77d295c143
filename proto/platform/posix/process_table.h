/* Reads the system's table of processes. Any thread may call these functions. */
#pragma once

#include "proto/platform/process.h" /* process_table.c also defines process_resident_bytes() */

#include <sys/types.h>

struct process_ids {
    VEC_FIELDS(pid_t);
};

/* Appends the children of `parent` to `ids`. It appends none if they cannot be seen. */
void process_table_add_children(struct arena *arena, pid_t parent, struct process_ids *ids);
