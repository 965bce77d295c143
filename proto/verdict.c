#include "proto/verdict.h"

bool verdict_is_needed(const struct request *request, const struct result *result)
{
    const bool is_packed = result->product == PRODUCT_SEVERAL && request->outputs.count > 0;
    return request->validates &&
           product_holds_module(is_packed ? request->outputs.items[0].product : result->product);
}

struct strings verdict_target_flags(struct arena *arena, const struct request *request)
{
    struct strings flags = {0};
    for (size_t i = 0; i < request->flags.count; i++) {
        const char *flag = request->flags.items[i];
        const bool follows_glslang_option =
            i > 0 && text_equal(request->flags.items[i - 1], "--target-env");
        if (text_after(flag, "--target-env=") != NULL)
            VEC_PUSH(arena, &flags, flag);
        else if (follows_glslang_option && text_after(flag, "spirv") == NULL)
            VEC_PUSH(arena, &flags, arena_printf(arena, "--target-env=%s", flag));
        else if (text_equal(flag, "-G") || text_equal(flag, "-G100") ||
                 text_equal(flag, "opengl100"))
            VEC_PUSH(arena, &flags, "--target-env=opengl");
    }
    return flags;
}

void verdict_apply(struct result *result, const struct result *verdict)
{
    /*
     * For HLSL, glslang only warns of a missing entry point, and makes a valid module that does
     * nothing.
     */
    const struct slice no_entry = SLICE("stage: Entry point not found");
    if (verdict->outcome != OUTCOME_SUCCESS)
        result_fail(result, verdict->outcome, verdict->cause);
    else if (slice_contains(result->diagnostics, no_entry) ||
             slice_contains(result->printed, no_entry))
        result_fail(result, OUTCOME_INVALID,
                    "strict validation: the entry point was not found, so the module is empty");
    else
        result->cause = verdict->cause;
}
