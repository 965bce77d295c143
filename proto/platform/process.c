/* The parts of process.h that are the same on every system. */
#include "proto/platform/process.h"

#include "proto/base/mem.h"
#include "proto/platform/clock.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <string.h>

char **process_environment(struct arena *arena, const struct strings *overrides)
{
    const struct strings ours = self_environment(arena);
    struct strings merged = {0};
    strings_extend(arena, &merged, overrides);
    for (size_t i = 0; i < ours.count; i++) {
        const size_t name_size = strcspn(ours.items[i], "=") + 1;
        bool is_overridden = false;
        for (size_t j = 0; j < overrides->count; j++)
            is_overridden |= strncmp(overrides->items[j], ours.items[i], name_size) == 0;
        if (!is_overridden)
            VEC_PUSH(arena, &merged, ours.items[i]);
    }
    VEC_PUSH(arena, &merged, NULL);
    return mem_unconst(merged.items);
}

int process_run(struct arena *arena, const struct process_spec *spec, uint64_t timeout_ms,
                struct process_end *end)
{
    struct process process;
    int error = process_start(&process, spec);
    if (error != 0)
        return error;
    while (error == 0 && !process_wait(&process, 100)) {
        if ((clock_now_us() - process.started_us) / 1000 > timeout_ms)
            error = ETIMEDOUT;
    }
    *end = process_finish(&process, arena);
    return error;
}

bool process_error_is_passing(int error)
{
    return error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE ||
           error == ETXTBSY;
}
