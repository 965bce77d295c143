/* POSIX describes other processes only through `ps`. Its output is reused for a short time. */
#include "proto/platform/posix/process_table.h"

#include "proto/platform/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_AGE_US = 50000, LINE_SIZE = 128, KIB = 1024 };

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

/* The caller holds the lock. */
static void refresh_table(void)
{
    if (clock_now_us() - table.read_us < MAX_AGE_US)
        return;
    arena_close(&table.arena);
    table = (struct snapshot){0};
    // NOLINTNEXTLINE(cert-env33-c): the command is fixed, and `-p` keeps PATH from choosing it
    FILE *listing = popen("command -p ps -A -o pid= -o ppid= -o rss= 2>/dev/null", "r");
    for (char line[LINE_SIZE]; listing != NULL && fgets(line, sizeof line, listing) != NULL;) {
        char *rest = line;
        const pid_t id = (pid_t)strtol(rest, &rest, 10);
        const pid_t parent = (pid_t)strtol(rest, &rest, 10);
        VEC_PUSH(&table.arena, &table.rows,
                 (struct row){id, parent, strtoull(rest, NULL, 10) * KIB});
    }
    if (listing != NULL)
        pclose(listing);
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
