/* POSIX describes other processes only through `ps`. Its output is reused for a short time. */
#include "proto/platform/posix/process_table.h"

#include "proto/base/mem.h"
#include "proto/platform/clock.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/utility.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_AGE_US = 50000, KIB = 1024 };

struct row {
    pid_t id;
    pid_t parent;
    uint64_t resident_bytes;
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct snapshot {
    struct arena arena;
    VEC(struct row) rows;
    uint64_t read_us;
} table;

/* Reads the table again if it is too old. The caller must hold the lock. */
static void refresh_table(void)
{
    if (clock_now_us() - table.read_us < MAX_AGE_US)
        return;
    arena_close(&table.arena);
    table = (struct snapshot){0};
    static const char *const ps[] = {"/bin/ps", "-A", "-opid=", "-oppid=", "-orss=", NULL};
    struct handle listing = {0};
    const pid_t lister = descriptor_unnamed_file(SLICE(""), &listing) == 0
                             ? utility_start(ps, (struct handle){0}, listing)
                             : 0;
    if (lister != 0)
        utility_reap(lister);
    char *rest = mem_unconst(descriptor_take_bytes(&table.arena, &listing).data);
    for (pid_t id; rest != NULL && (id = (pid_t)strtol(rest, &rest, 10)) > 0;) {
        const pid_t parent = (pid_t)strtol(rest, &rest, 10);
        const uint64_t resident_kib = strtoull(rest, &rest, 10);
        VEC_PUSH(&table.arena, &table.rows, (struct row){id, parent, resident_kib * KIB});
    }
    table.read_us = clock_now_us();
}

void process_table_add_children(struct arena *arena, pid_t parent, struct process_ids *ids)
{
    pthread_mutex_lock(&table_lock);
    refresh_table();
    for (size_t i = 0; i < table.rows.count; i++) {
        if (table.rows.items[i].parent == parent)
            VEC_PUSH(arena, ids, table.rows.items[i].id);
    }
    pthread_mutex_unlock(&table_lock);
}

uint64_t process_resident_bytes(uint32_t id)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&table_lock);
    refresh_table();
    for (size_t i = 0; i < table.rows.count; i++) {
        if (table.rows.items[i].id == (pid_t)id)
            bytes = table.rows.items[i].resident_bytes;
    }
    pthread_mutex_unlock(&table_lock);
    return bytes;
}
