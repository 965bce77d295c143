/* The parts of endpoint.h that are the same on every system. */
#include "proto/platform/endpoint.h"

#include "proto/base/path.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

enum { HUNG_AFTER_MS = 5000 };

static struct stamp stamp_of_lock(const char *folder)
{
    struct arena arena = {0};
    const struct stamp stamp = stamp_of_path(path_resolve(&arena, folder, "lock"));
    arena_close(&arena);
    return stamp;
}

/*
 * The file `socket` must be removed for two reasons. If the lock is held and the socket refuses
 * connections, a client concludes that another machine's daemon has the folder. And on Windows, a
 * pipe's name lasts as long as any connection to the pipe, and would keep new clients waiting.
 */
void endpoint_withdraw(const char *folder)
{
    struct arena arena = {0};
    file_remove(path_resolve(&arena, folder, "socket"));
    arena_close(&arena);
}

uint64_t endpoint_last_beat_ns(const char *folder)
{
    return stamp_of_lock(folder).modified_ns;
}

bool endpoint_is_beating(const char *folder)
{
    const int64_t beat_ms = (int64_t)(endpoint_last_beat_ns(folder) / 1000000);
    return llabs((int64_t)clock_wall_ms() - beat_ms) < HUNG_AFTER_MS;
}

bool endpoint_is_ours(const char *folder, struct handle lock)
{
    const struct file_id there = stamp_of_lock(folder).id;
    const struct file_id held = stamp_of_handle(lock).id;
    return slice_equal(SLICE_OVER(there), SLICE_OVER(held));
}
