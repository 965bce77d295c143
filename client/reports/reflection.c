#include "client/reports/reflection.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/base/units.h"
#include "proto/message.h"
#include "proto/platform/clock.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"
#include "proto/spirv.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_GATHERED_SIZE = 8 << 20,
    /*
     * The reflector's memory is limited because SPIRV-Cross sizes its allocations from numbers in
     * the module, so one damaged word can cost gigabytes.
     */
    BASE_MEMORY_LIMIT = 256 << 20,
    MEMORY_PER_INPUT_BYTE = 8,
    CHECK_INTERVAL_MS = 10,
};

static void put_requirements(json_t *report, struct arena *arena, struct slice module)
{
    json_t *capabilities = json_put_array(report, "capability_ids");
    struct strings extensions = {0};
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at) && at.opcode != SpvOpMemoryModel;) {
        if (at.opcode == SpvOpCapability)
            json_array_append_new(capabilities, json_integer(spirv_word(at.operands, 0)));
        else if (at.opcode == SpvOpExtension)
            VEC_PUSH(arena, &extensions, arena_copy(arena, spirv_string(at.operands, 0)).data);
    }
    strings_sort_unique(&extensions);
    json_object_set_new(report, "spirv_extensions", json_from_strings(&extensions));
}

void reflection_add_stripped(struct reflection *reflection, struct slice module,
                             struct slice stripped, json_t *report)
{
    if (spirv_is_well_formed(stripped))
        put_requirements(report, &reflection->arena, stripped);
    frame_put(&reflection->frames, MESSAGE_REFLECT, module);
    VEC_PUSH(&reflection->arena, &reflection->reports, report);
    if (reflection->frames.size >= MAX_GATHERED_SIZE)
        reflection_finish(reflection);
}

void reflection_add(struct reflection *reflection, struct slice module, json_t *report)
{
    reflection_add_stripped(reflection, module, module, report);
}

/* Waits for the reflector. Returns a message if it exceeds a limit, or null if it exits in time. */
static const char *wait_within_limits(struct arena *arena, const struct process *process,
                                      struct limits limits)
{
    process_cap_memory(process, limits.max_memory);
    while (!process_wait(process, CHECK_INTERVAL_MS)) {
        if (process_resident_bytes(process->id) > limits.max_memory)
            return arena_printf(arena, "it was stopped at the memory limit of %s",
                                units_size(arena, limits.max_memory));
        if ((clock_now_us() - process->started_us) / 1000 > limits.timeout_ms)
            return arena_printf(arena, "it was stopped at the time limit of %s",
                                units_duration(arena, limits.timeout_ms));
    }
    return NULL;
}

/*
 * Sets `answers` to the reflector's output. Returns the error message to use for any module that
 * got no answer.
 */
static const char *run_reflector(struct arena *arena, const struct setup *setup, struct slice input,
                                 struct slice *answers)
{
    const char *const arguments[] = {programs_find(arena, setup->bin_folder, PROGRAM_REFLECTOR),
                                     BUILD_NAME};
    const struct process_spec spec = {.arguments = strings_over(arguments, COUNT_OF(arguments)),
                                      .input = &input};
    const struct limits limits = {
        .timeout_ms = settings_number(&setup->settings, SETTING_TIMEOUT),
        .max_memory = MIN_OF(settings_number(&setup->settings, SETTING_MAX_MEMORY),
                             BASE_MEMORY_LIMIT + (uint64_t)input.size * MEMORY_PER_INPUT_BYTE),
    };
    struct process process;
    const int error = process_start(&process, &spec);
    if (error != 0)
        return arena_printf(arena, "%s: %s", arguments[0], strerror(error));
    const char *limit = wait_within_limits(arena, &process, limits);
    *answers = process_finish(&process, arena).output;
    return arena_printf(arena, "%s: %s", arguments[0],
                        limit != NULL ? limit : "it ended without an answer");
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
    struct slice input = buf_slice(&reflection->frames);
    /* If the reflector dies on a module, only that module fails. A new process takes the rest. */
    for (size_t next = 0; next < reflection->reports.count;) {
        struct slice answers = SLICE("");
        const char *failure = run_reflector(arena, reflection->setup, input, &answers);
        for (bool is_answered = true; is_answered && next < reflection->reports.count; next++) {
            json_t *report = reflection->reports.items[next];
            frame_take(&input, &(struct frame){0});
            is_answered = take_answer(arena, &answers, report);
            if (!is_answered)
                json_put_text(report, "reflection_error", failure);
        }
    }
    buf_close(&reflection->frames);
    arena_close(arena);
    *reflection = (struct reflection){.setup = reflection->setup};
}

/* Prints the text, and then the number, or a question mark if the number is not known. */
static void print_number(const char *before, const json_t *number)
{
    if (json_is_integer(number))
        printf("%s%" PRId64, before, (int64_t)json_integer_value(number));
    else
        printf("%s?", before);
}

static void print_type_and_name(const json_t *row)
{
    const char *type = json_get_text(row, "type");
    printf(": %s %s", type != NULL ? type : "(unknown type)", json_get_text(row, "name"));
}

static void print_descriptor(const json_t *row)
{
    const uint64_t count = json_get_count(row, "count");
    print_number("Descriptor:   set ", json_object_get(row, "set"));
    print_number(", binding ", json_object_get(row, "binding"));
    print_type_and_name(row);
    if (json_is_null(json_object_get(row, "count")))
        puts("[an expression]");
    else if (count > 1)
        printf("[%" PRIu64 "]\n", count);
    else
        puts(count == 0 ? "[]" : "");
}

static void print_workgroups(const json_t *entry_points)
{
    for (size_t i = 0; i < json_array_size(entry_points); i++) {
        const json_t *entry_point = json_array_get(entry_points, i);
        const json_t *sizes = json_object_get(entry_point, "workgroup_size");
        if (json_array_size(sizes) == 0)
            continue;
        for (size_t j = 0; j < json_array_size(sizes); j++)
            print_number(j == 0 ? "Workgroup:    " : " x ", json_array_get(sizes, j));
        if (json_array_size(entry_points) > 1)
            printf(" in %s", json_get_text(entry_point, "name"));
        putchar('\n');
    }
}

void reflection_print(const json_t *report)
{
    const json_t *descriptors = json_object_get(report, "descriptors");
    const json_t *blocks = json_object_get(report, "push_constants");
    const json_t *constants = json_object_get(report, "specialization_constants");
    if (json_get_text(report, "reflection_error") != NULL)
        printf("%-14s%s\n", "Interface:", json_get_text(report, "reflection_error"));
    print_workgroups(json_object_get(report, "stages"));
    for (size_t i = 0; i < json_array_size(descriptors); i++)
        print_descriptor(json_array_get(descriptors, i));
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        print_number("Push:         ", json_object_get(json_array_get(blocks, i), "size"));
        puts(" bytes of constants");
    }
    for (size_t i = 0; i < json_array_size(constants); i++) {
        print_number("Constant:     id ", json_object_get(json_array_get(constants, i), "id"));
        print_type_and_name(json_array_get(constants, i));
        putchar('\n');
    }
}
