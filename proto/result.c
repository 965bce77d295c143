#include "proto/result.h"

#include "proto/candidates.h"
#include "proto/spirv.h"

#include <assert.h>

bool result_succeed(struct result *result, enum product product, struct slice artifact)
{
    if (artifact.size > LIMIT_OUTPUT_SIZE) {
        result_fail(result, OUTCOME_LIMIT, "the output is larger than the limit of 128 MiB");
    } else if (!product_is_whole(product, artifact)) {
        result_fail(result, OUTCOME_CRASH,
                    artifact.size == 0
                        ? "the compiler reported success, but made no module"
                        : "the compiler reported success, but its module is cut short or damaged");
    } else {
        result->outcome = OUTCOME_SUCCESS;
        result->product = product;
        result->artifact = artifact;
    }
    return result->outcome == OUTCOME_SUCCESS;
}

void result_fail(struct result *result, enum outcome outcome, const char *cause)
{
    assert(outcome != OUTCOME_SUCCESS);
    result->outcome = outcome;
    result->product = PRODUCT_NONE;
    result->artifact = result->packed_artifact = SLICE("");
    result->cause = cause;
}

/* Each of the `start_up_steps` counts this fraction of the remaining time as start-up. */
static const double START_UP_STEP = 0.03;

void result_set_plain_time(struct result *result, uint64_t plain_us, uint64_t start_up_us)
{
    result->plain_us = plain_us;
    result->start_up_steps = 0;
    double left_us = (double)plain_us;
    while (left_us > (double)plain_us - (double)start_up_us && result->start_up_steps < UINT8_MAX) {
        left_us -= left_us * START_UP_STEP;
        result->start_up_steps++;
    }
}

uint64_t result_start_up_us(const struct result *result)
{
    double left_us = (double)result->plain_us;
    for (unsigned i = 0; i < result->start_up_steps; i++)
        left_us -= left_us * START_UP_STEP;
    return (uint64_t)((double)result->plain_us - left_us);
}

struct result result_copy(struct arena *arena, const struct result *result)
{
    struct result copy = *result;
    copy.artifact = arena_copy(arena, result->artifact);
    copy.packed_artifact = SLICE("");
    copy.diagnostics = arena_copy(arena, result->diagnostics);
    copy.printed = arena_copy(arena, result->printed);
    copy.cause = result->cause != NULL ? arena_text(arena, result->cause) : NULL;
    copy.uncached = result->uncached != NULL ? arena_text(arena, result->uncached) : NULL;
    copy.trace = (struct include_trace){0};
    for (size_t i = 0; i < result->trace.count; i++)
        VEC_PUSH(arena, &copy.trace, result->trace.items[i]);
    return copy;
}

bool result_is_lasting(const struct result *result)
{
    return result->outcome == OUTCOME_SUCCESS || result->outcome == OUTCOME_ERROR ||
           result->outcome == OUTCOME_NO_STAGE || result->outcome == OUTCOME_INVALID;
}

static bool has_wanted_products(const struct result *result, const struct request *request)
{
    if (result->product != PRODUCT_SEVERAL || request->product != PRODUCT_SEVERAL)
        return result->product == request->product;
    struct wire_reader reader = {.rest = result->artifact};
    for (size_t i = 0; i < request->outputs.count; i++)
        wire_require(&reader, product_unpack(&reader).product == request->outputs.items[i].product);
    return wire_finished(&reader);
}

bool result_fits(const struct result *result, const struct request *request)
{
    if (result->outcome == OUTCOME_SUCCESS && !has_wanted_products(result, request))
        return false;
    if (result->outcome == OUTCOME_NEEDS_INCLUDE &&
        (result->wanted_file >= request->files.count || result->cause == NULL))
        return false;
    if (request->files.count == 0)
        return result->trace.count == 0;
    struct arena arena = {0};
    struct walk walk;
    walk_init(&walk, &arena, request);
    const bool fits = walk_replay(&walk, &result->trace);
    arena_close(&arena);
    return fits;
}

struct slice result_module(const struct result *result, struct arena *arena)
{
    struct packed_output main_output = {result->product, result->artifact};
    if (result->product == PRODUCT_SEVERAL)
        main_output = product_unpack(&(struct wire_reader){.rest = result->artifact});
    if (main_output.product == PRODUCT_HEX)
        return spirv_from_hex(arena, main_output.bytes);
    return product_holds_module(main_output.product) ? main_output.bytes : SLICE("");
}

bool result_contains(const struct result *result, struct slice text)
{
    return slice_contains(result->artifact, text) || slice_contains(result->diagnostics, text) ||
           slice_contains(result->printed, text);
}

bool result_shows_path(const struct result *result, const struct request *request)
{
    if (request->is_debug || result->diagnostics.size > 0 || result->printed.size > 0)
        return true;
    if (dialect_rules(request->dialect)->lists_candidates)
        return candidates_show_in(request, result->artifact);
    struct arena arena = {0};
    struct walk walk;
    walk_init(&walk, &arena, request);
    walk_replay(&walk, &result->trace);
    const bool shows = walk_shows_in(
        &walk, result->product == PRODUCT_HEX ? result_module(result, &arena) : result->artifact);
    arena_close(&arena);
    return shows;
}

bool result_shows_unkeyed_path(const struct result *result, const struct request *request)
{
    struct arena arena = {0};
    const char **unkeyed = candidates_unkeyed_paths(&arena, request);
    bool shows = false;
    for (size_t i = 0; i < request->files.count && !shows; i++)
        shows = unkeyed[i] != NULL && result_contains(result, slice_of(unkeyed[i]));
    arena_close(&arena);
    return shows;
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_FAULT] = "fault",
        [OUTCOME_SUCCESS] = "success",
        [OUTCOME_ERROR] = "compile error",
        [OUTCOME_NO_STAGE] = "no stage",
        [OUTCOME_INVALID] = "invalid module",
        [OUTCOME_CRASH] = "crash",
        [OUTCOME_LIMIT] = "limit",
        [OUTCOME_UNSUPPORTED] = "unsupported",
        [OUTCOME_NEEDS_INCLUDE] = "needs include",
    };
    return names[outcome];
}

void result_encode_record(struct buf *out, const struct result *result)
{
    wire_put_number(out, result->outcome);
    wire_put_number(out, result->product);
    wire_put_bytes(out, result->diagnostics);
    wire_put_bytes(out, result->printed);
    wire_put_text(out, result->cause);
    wire_put_number(out, result->warnings);
    wire_put_number(out, result->errors);
    wire_put_number(out, result->outcome == OUTCOME_SUCCESS ? result->start_up_steps
                                                            : result->exit_status);
    wire_put_number(out, result->echo);
    wire_put_number(out, result->plain_us);
    wire_put_number(out, result->trace.count);
    for (size_t i = 0; i < result->trace.count; i++) {
        wire_put_number(out, result->trace.items[i].parent);
        wire_put_number(out, result->trace.items[i].include);
    }
}

static void read_record(struct wire_reader *reader, struct arena *arena, struct result *result)
{
    *result =
        (struct result){.outcome = (enum outcome)wire_get_number(reader, OUTCOME_NEEDS_INCLUDE)};
    result->product = (enum product)wire_get_number(reader, PRODUCT_COUNT - 1);
    result->diagnostics = wire_get_bytes(reader);
    result->printed = wire_get_bytes(reader);
    result->cause = wire_get_optional_text(reader);
    result->warnings = wire_get_u32(reader);
    result->errors = wire_get_u32(reader);
    const uint8_t status = (uint8_t)wire_get_number(reader, UINT8_MAX);
    if (result->outcome == OUTCOME_SUCCESS)
        result->start_up_steps = status;
    else
        result->exit_status = status;
    result->echo = (enum echo)wire_get_number(reader, ECHO_ON_STDERR);
    result->plain_us = wire_get_number(reader, INT64_MAX);
    for (size_t left = wire_get_count(reader); left > 0 && !reader->failed; left--) {
        struct include_step step = {.parent = wire_get_u32(reader)};
        step.include = wire_get_u32(reader);
        VEC_PUSH(arena, &result->trace, step);
    }
}

/* A decoded success gets the same check as a success that was just compiled. */
static void attach_artifact(struct wire_reader *reader, struct result *result,
                            struct slice artifact)
{
    if (result->outcome == OUTCOME_SUCCESS)
        wire_require(reader, result_succeed(result, result->product, artifact));
    else
        wire_require(reader, result->product == PRODUCT_NONE && artifact.size == 0);
}

bool result_decode_record(struct arena *arena, struct slice record, struct slice artifact,
                          struct result *result)
{
    struct wire_reader reader = {.rest = record};
    read_record(&reader, arena, result);
    attach_artifact(&reader, result, artifact);
    return wire_finished(&reader) && result_is_lasting(result);
}

void result_encode(struct buf *out, const struct result *result)
{
    result_encode_record(out, result);
    wire_put_bytes(out, result->artifact);
    wire_put_text(out, result->uncached);
    wire_put_number(out, result->wanted_file);
    wire_put_number(out, result->wanted_is_angled);
    wire_put_number(out, result->would_succeed);
    wire_put_number(out, result->compile_us);
    wire_put_number(out, result->cpu_us);
}

void result_decode(struct wire_reader *reader, struct arena *arena, struct result *result)
{
    read_record(reader, arena, result);
    attach_artifact(reader, result, wire_get_bytes(reader));
    result->uncached = wire_get_optional_text(reader);
    result->wanted_file = wire_get_u32(reader);
    result->wanted_is_angled = wire_get_flag(reader);
    result->would_succeed = wire_get_flag(reader);
    result->compile_us = wire_get_number(reader, INT64_MAX);
    result->cpu_us = wire_get_number(reader, INT64_MAX);
}
