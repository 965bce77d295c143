#include "client/exec/validate.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/message.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"
#include "proto/verdict.h"

#include <string.h>

struct result validate_module(struct arena *arena, const struct setup *setup,
                              const struct strings *target_flags, struct slice module)
{
    struct buf frames = {0};
    message_put_validate(&frames, target_flags, module);
    const struct slice input = arena_take(arena, &frames);
    const char *const arguments[] = {programs_find(arena, setup->bin_folder, PROGRAM_VALIDATOR),
                                     BUILD_NAME};
    const struct process_spec spec = {.arguments = strings_over(arguments, COUNT_OF(arguments)),
                                      .input = &input};
    struct process_end end;
    const int error =
        process_run(arena, &spec, settings_number(&setup->settings, SETTING_TIMEOUT), &end);

    struct result verdict = {0};
    struct frame frame;
    if (error == 0 && frame_take(&end.output, &frame) == FRAME_READY &&
        message_get_done(frame.payload, arena, &verdict))
        return verdict;
    verdict = (struct result){0};
    result_fail(&verdict, OUTCOME_FAULT,
                arena_printf(arena, "cannot validate with %s: %s", arguments[0],
                             error != 0 ? strerror(error) : "it ended without an answer"));
    return verdict;
}

void validate_result(struct arena *arena, const struct setup *setup, const struct request *request,
                     struct result *result)
{
    if (!verdict_is_needed(request, result))
        return;
    const struct strings flags = verdict_target_flags(arena, request);
    const struct result verdict =
        validate_module(arena, setup, &flags, result_module(result, arena));
    verdict_apply(result, &verdict);
}
