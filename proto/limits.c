#include "proto/limits.h"

#include "proto/base/units.h"
#include "proto/platform/clock.h"
#include "proto/platform/process.h"

const char *limits_check(struct arena *arena, struct limits limits, uint32_t pid,
                         uint64_t started_us)
{
    if ((clock_now_us() - started_us) / 1000 >= limits.timeout_ms)
        return arena_printf(arena, "the compile was stopped at the time limit of %s (%s)",
                            units_duration(arena, limits.timeout_ms), "SHADERD_TIMEOUT");
    /*
     * The resident size is polled, because a compiler that reached an rlimit would look as if it
     * had crashed.
     */
    if (pid != 0 && process_family_resident_bytes(pid) > limits.max_memory)
        return arena_printf(arena, "the compile was stopped at the memory limit of %s (%s)",
                            units_size(arena, limits.max_memory), "SHADERD_MAX_MEMORY");
    return NULL;
}
