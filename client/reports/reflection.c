#include "client/reports/reflection.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/message.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_GATHERED_SIZE = 8 << 20 };

void reflection_add(struct reflection *reflection, struct slice module, json_t *report)
{
    frame_put(&reflection->frames, MESSAGE_REFLECT, module);
    VEC_PUSH(&reflection->arena, &reflection->reports, report);
    if (reflection->frames.size >= MAX_GATHERED_SIZE)
        reflection_finish(reflection);
}

static bool take_answer(struct arena *arena, struct slice *answers, json_t *report)
{
    struct frame frame;
    struct result result;
    if (frame_take(answers, &frame) != FRAME_READY ||
        !message_get_done(frame.payload, arena, &result))
        return false;
    if (result.outcome == OUTCOME_SUCCESS)
        json_object_update_new(report,
                               json_loadb(result.printed.data, result.printed.size, 0, NULL));
    else
        json_put_text(report, "reflection_error", result.cause);
    return true;
}

void reflection_finish(struct reflection *reflection)
{
    struct arena *arena = &reflection->arena;
    const struct setup *setup = reflection->setup;
    const char *const arguments[] = {programs_find(arena, setup->bin_folder, PROGRAM_REFLECTOR),
                                     BUILD_NAME};
    struct slice input = buf_slice(&reflection->frames);
    const struct process_spec spec = {.arguments = strings_over(arguments, COUNT_OF(arguments)),
                                      .input = &input};
    /* A module that ends the process fails alone: a new one takes those that follow it. */
    for (size_t next = 0; next < reflection->reports.count;) {
        struct process_end end = {0};
        const int error =
            process_run(arena, &spec, settings_number(&setup->settings, SETTING_TIMEOUT), &end);
        for (bool is_answered = true; is_answered && next < reflection->reports.count; next++) {
            json_t *report = reflection->reports.items[next];
            frame_take(&input, &(struct frame){0});
            is_answered = take_answer(arena, &end.output, report);
            if (!is_answered)
                json_put_text(
                    report, "reflection_error",
                    arena_printf(arena, "%s: %s", arguments[0],
                                 error != 0 ? strerror(error) : "it ended without an answer"));
        }
    }
    buf_close(&reflection->frames);
    arena_close(arena);
    *reflection = (struct reflection){.setup = setup};
}

static void print_descriptor(const json_t *row)
{
    const uint64_t count = json_get_count(row, "count");
    printf("%-14sset %" PRIu64 ", binding %" PRIu64 ": %s %s",
           "Descriptor:", json_get_count(row, "set"), json_get_count(row, "binding"),
           json_get_text(row, "type"), json_get_text(row, "name"));
    if (json_is_null(json_object_get(row, "count")))
        puts("[an expression]");
    else if (count > 1)
        printf("[%" PRIu64 "]\n", count);
    else
        puts(count == 0 ? "[]" : "");
}

void reflection_print(const json_t *report)
{
    const json_t *descriptors = json_object_get(report, "descriptors");
    const json_t *blocks = json_object_get(report, "push_constants");
    const json_t *constants = json_object_get(report, "specialization_constants");
    const json_t *size = json_object_get(report, "workgroup_size");
    if (json_get_text(report, "reflection_error") != NULL)
        printf("%-14s%s\n", "Interface:", json_get_text(report, "reflection_error"));
    for (size_t i = 0; i < json_array_size(size); i++)
        printf("%s%lld%s", i == 0 ? "Workgroup:    " : " x ",
               json_integer_value(json_array_get(size, i)),
               i + 1 == json_array_size(size) ? "\n" : "");
    for (size_t i = 0; i < json_array_size(descriptors); i++)
        print_descriptor(json_array_get(descriptors, i));
    for (size_t i = 0; i < json_array_size(blocks); i++)
        printf("%-14s%" PRIu64 " bytes of constants\n",
               "Push:", json_get_count(json_array_get(blocks, i), "size"));
    for (size_t i = 0; i < json_array_size(constants); i++) {
        const json_t *row = json_array_get(constants, i);
        printf("%-14sid %" PRIu64 ": %s %s\n", "Constant:", json_get_count(row, "id"),
               json_get_text(row, "type"), json_get_text(row, "name"));
    }
}
