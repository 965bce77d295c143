#include "proto/platform/posix/process_table.h"

#include <libproc.h>

enum { MAX_CHILDREN = 1024 };

void process_table_add_children(struct arena *arena, pid_t parent, struct process_ids *ids)
{
    pid_t children[MAX_CHILDREN];
    /* The call takes a size in bytes, but returns a count of processes. */
    const int count = proc_listchildpids(parent, children, sizeof children);
    for (int i = 0; i < count; i++) {
        if (children[i] > 0)
            VEC_PUSH(arena, ids, children[i]);
    }
}

/*
 * Uses the physical footprint, because the resident size leaves out the pages that macOS has
 * compressed.
 */
uint64_t process_resident_bytes(uint32_t id)
{
    struct rusage_info_v0 usage;
    const int status = proc_pid_rusage((int)id, RUSAGE_INFO_V0, (rusage_info_t *)&usage);
    return status == 0 ? usage.ri_phys_footprint : 0;
}
