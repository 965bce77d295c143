#include "daemon/request/checked_worker.h"

#include <string.h>

enum { MAX_CRASHES_IN_A_ROW = 3 };

void checked_workers_close(struct checked_workers *workers)
{
    arena_close(&workers->arena);
    table_close(&workers->crash_counts);
    table_close(&workers->proven);
}

static struct self_check *self_check_of(struct checked_workers *workers,
                                        const struct identity *toolchain)
{
    return self_checks_get(workers->self_checks, SOURCE_RESIDENT_WORKER, toolchain->id);
}

const char *checked_workers_refusal(struct checked_workers *workers,
                                    const struct identity *toolchain)
{
    return toolchain->has_checked_worker ? self_check_of(workers, toolchain)->failure : NULL;
}

/*
 * Returns a hash of the request's option names and output products. Some options are partly
 * implemented in the executable and not in the library, differently in each release, so each set of
 * names needs its own comparison. Option values are left out, because nearly every command of a
 * build would otherwise be compared.
 */
static struct hash hash_option_names(const struct identity *toolchain,
                                     const struct request *request)
{
    struct buf fields = {0};
    wire_put_text(&fields, toolchain->id);
    /*
     * Include the worker's serial, which changes when a library is replaced. The worker is then
     * checked again, even if that library is not part of the toolchain's identity.
     */
    wire_put_bytes(&fields, SLICE_OVER(toolchain->worker.serial));
    for (size_t i = 0; i < request->outputs.count; i++)
        wire_put_number(&fields, request->outputs.items[i].product);
    struct arena arena = {0};
    struct strings names = {0};
    for (size_t i = 0; i < request->flags.count; i++) {
        const char *flag = request->flags.items[i];
        if (flag[0] == '-' || flag[0] == '/')
            VEC_PUSH(&arena, &names,
                     arena_copy(&arena, (struct slice){flag, strcspn(flag, "=")}).data);
    }
    strings_sort_unique(&names);
    wire_put_strings(&fields, &names);
    const struct hash hash = hash_of(buf_slice(&fields));
    arena_close(&arena);
    buf_close(&fields);
    return hash;
}

bool checked_compile_start(struct checked_compile *compile, struct checked_workers *workers,
                           const struct identity *toolchain, const struct request *request)
{
    if (!toolchain->has_checked_worker || request->uncached != NULL ||
        checked_workers_refusal(workers, toolchain) != NULL)
        return false;
    unsigned *crash_count = table_get(&workers->crash_counts, slice_of(toolchain->id));
    if (crash_count == NULL) {
        crash_count = ARENA_NEW(&workers->arena, unsigned, 1);
        table_put(&workers->crash_counts, slice_of(toolchain->id), crash_count);
        /*
         * The first miss goes to the executable, unless the scan was partial. Only a worker can
         * report the paths that a scan has missed.
         */
        if (!request->is_scan_partial)
            return false;
    }
    *compile = (struct checked_compile){.workers = workers,
                                        .self_check = self_check_of(workers, toolchain),
                                        .toolchain = toolchain,
                                        .request = request,
                                        .crash_count = crash_count,
                                        .option_names = hash_option_names(toolchain, request)};
    return true;
}

static bool needs_comparison(struct checked_compile *compile)
{
    return table_get(&compile->workers->proven, SLICE_OVER(compile->option_names)) == NULL ||
           check_schedule_take(&compile->self_check->schedule);
}

bool checked_compile_needs_executable(struct checked_compile *compile, const struct result *result)
{
    if (result->outcome == OUTCOME_NEEDS_INCLUDE)
        return false;
    if (result->outcome == OUTCOME_FAULT && result->cause != NULL)
        self_check_retire(compile->self_check, result->cause);
    const bool is_trusted = compile->self_check->failure == NULL;
    const bool is_success = is_trusted && result->outcome == OUTCOME_SUCCESS;
    if (is_success)
        *compile->crash_count = 0;
    if (is_success && !needs_comparison(compile))
        return false;
    compile->phase = is_success ? CHECKED_COMPARING : CHECKED_REPEATING;
    compile->has_all_candidates =
        is_trusted && (result_is_lasting(result) || result->would_succeed);
    compile->from_worker = result_copy(&compile->arena, result);
    return true;
}

/*
 * Returns whether the worker and the executable included the same files. For glslc and glslang,
 * different traces through the include graph can give the same headers, so the lists of headers are
 * compared instead of the traces.
 */
static bool have_same_trace(struct checked_compile *compile, const struct result *plain)
{
    const struct include_trace *traces[] = {&compile->from_worker.trace, &plain->trace};
    if (dialect_rules(compile->request->dialect)->lists_candidates)
        return include_trace_equal(traces[0], traces[1]);
    struct buf listed[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        struct walk walk;
        walk_init(&walk, &compile->arena, compile->request);
        walk_replay(&walk, traces[i]);
        const struct strings headers = walk_headers(&walk);
        wire_put_strings(&listed[i], &headers);
    }
    return slice_equal(arena_take(&compile->arena, &listed[0]),
                       arena_take(&compile->arena, &listed[1]));
}

static const char *find_difference(struct checked_compile *compile, const struct result *plain)
{
    const struct result *worker = &compile->from_worker;
    if (plain->outcome != OUTCOME_SUCCESS)
        return "exit status";
    if (!slice_equal(worker->artifact, plain->artifact))
        return "files";
    if (!slice_equal(worker->diagnostics, plain->diagnostics) ||
        !slice_equal(worker->printed, plain->printed))
        return "messages";
    return have_same_trace(compile, plain) ? NULL : "list of included files";
}

void checked_compile_compare(struct checked_compile *compile, const struct result *result)
{
    if (compile->from_worker.outcome == OUTCOME_CRASH && result_is_lasting(result) &&
        ++*compile->crash_count >= MAX_CRASHES_IN_A_ROW)
        self_check_retire(compile->self_check, "its library keeps crashing in a worker");
    if (compile->phase != CHECKED_COMPARING) {
        /*
         * If the worker failed and the executable did not fail in the same way, the worker may have
         * stopped before it asked for every path.
         */
        const struct result *worker = &compile->from_worker;
        compile->has_all_candidates &=
            result->outcome == (worker->would_succeed ? OUTCOME_SUCCESS : worker->outcome) &&
            slice_equal(result->diagnostics, worker->diagnostics);
        return;
    }
    /*
     * A crash, an exceeded limit, or a changed input or toolchain does not show whether the worker
     * is correct.
     */
    if (!result_is_lasting(result) || result->uncached != NULL ||
        !identity_is_current(compile->toolchain)) {
        check_schedule_repeat(&compile->self_check->schedule);
        return;
    }
    const char *difference = find_difference(compile, result);
    if (difference == NULL) {
        check_schedule_pass(&compile->self_check->schedule);
        table_add(&compile->workers->proven, SLICE_OVER(compile->option_names));
        return;
    }
    compile->has_all_candidates = false;
    self_check_fail(compile->self_check,
                    arena_printf(&compile->arena,
                                 "its library and its executable differed in their %s for %s",
                                 difference, compile->request->source_name));
}

void checked_compile_close(struct checked_compile *compile)
{
    arena_close(&compile->arena);
}
