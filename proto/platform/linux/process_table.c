#include "proto/platform/posix/process_table.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROC_SIZE = 1 << 16 };

/*
 * Returns whether /proc uses the process ids of this process's PID namespace. A namespace may still
 * have the outer namespace's /proc mounted, where the same ids stand for other processes.
 */
static bool proc_has_our_numbers(struct arena *arena)
{
    struct slice status;
    if (file_read(arena, "/proc/self/status", MAX_PROC_SIZE, &status) != 0)
        return false;
    /*
     * The NSpid line lists this process's id in each nested PID namespace, starting with that of
     * /proc. A single id therefore means that the two namespaces are the same.
     */
    static const char label[] = "\nNSpid:\t";
    const char *line = strstr(status.data, label);
    const char *numbers = line != NULL ? line + strlen(label) : "";
    return numbers[strcspn(numbers, "\t\n")] != '\t';
}

/* Returns a process's file from /proc, or "" if the process is gone or /proc does not show it. */
static const char *read_proc(struct arena *arena, pid_t pid, const char *name)
{
    struct slice text = SLICE("");
    if (proc_has_our_numbers(arena))
        file_read(arena, arena_printf(arena, "/proc/%d/%s", (int)pid, name), MAX_PROC_SIZE, &text);
    return text.data;
}

void process_table_add_children(struct arena *arena, pid_t parent, struct process_ids *ids)
{
    char *rest =
        mem_unconst(read_proc(arena, parent, arena_printf(arena, "task/%d/children", (int)parent)));
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        VEC_PUSH(arena, ids, child);
}

uint64_t process_resident_bytes(uint32_t id)
{
    struct arena arena = {0};
    const char *second_field = strchr(read_proc(&arena, (pid_t)id, "statm"), ' ');
    const uint64_t pages = second_field != NULL ? strtoull(second_field, NULL, 10) : 0;
    arena_close(&arena);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}
