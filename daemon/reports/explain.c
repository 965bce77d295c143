#include "daemon/reports/explain.h"

#include "daemon/reports/last_build.h"
#include "proto/base/path.h"
#include "proto/base/table.h"

static const char *const kind_names[] = {
    [MISS_INPUT_TOOLCHAIN] = "toolchain", [MISS_INPUT_FLAG] = "flag",
    [MISS_INPUT_DEFINE] = "define",       [MISS_INPUT_FILE] = "file",
    [MISS_INPUT_PATH] = "path",
};

/*
 * One input that differs between two requests. `before` is null if the input was added, and `after`
 * is null if it was removed.
 */
struct change {
    const struct miss_input *before;
    const struct miss_input *after;
};

struct changes {
    VEC_FIELDS(struct change);
};

static struct slice key_of(struct arena *arena, const struct miss_input *miss_input)
{
    return slice_of(arena_printf(arena, "%s %s", kind_names[miss_input->kind], miss_input->name));
}

/* Returns a table of the inputs by kind and name. If a key repeats, the first input is kept. */
static struct table index_of(struct arena *arena, const struct miss_inputs *inputs)
{
    struct table index = {0};
    for (size_t i = inputs->list.count; i > 0; i--) {
        struct miss_input *miss_input = &inputs->list.items[i - 1];
        table_put(&index, key_of(arena, miss_input), miss_input);
    }
    return index;
}

static struct changes compare(struct arena *arena, const struct miss_inputs *before,
                              const struct miss_inputs *after, bool of_paths)
{
    struct changes changes = {0};
    struct arena scratch = {0};
    struct table earlier = index_of(&scratch, before);
    struct table later = index_of(&scratch, after);
    for (size_t i = 0; i < after->list.count; i++) {
        const struct miss_input *now = &after->list.items[i];
        const struct slice key = key_of(&scratch, now);
        const struct miss_input *then = table_get(&earlier, key);
        const bool counts =
            (now->kind == MISS_INPUT_PATH) == of_paths && table_get(&later, key) == now;
        if (counts && (then == NULL || !text_equal(then->value, now->value)))
            VEC_PUSH(arena, &changes, (struct change){then, now});
    }
    for (size_t i = 0; i < before->list.count; i++) {
        const struct miss_input *then = &before->list.items[i];
        if ((then->kind == MISS_INPUT_PATH) == of_paths &&
            table_get(&later, key_of(&scratch, then)) == NULL)
            VEC_PUSH(arena, &changes, (struct change){then, NULL});
    }
    table_close(&earlier);
    table_close(&later);
    arena_close(&scratch);
    return changes;
}

static void report_change(struct arena *arena, struct change change, json_t *report)
{
    const struct miss_input *miss_input = change.after != NULL ? change.after : change.before;
    const char *name = miss_input->label[0] != '\0' ? miss_input->label : miss_input->name;
    const char *verb = change.before == NULL  ? "added"
                       : change.after == NULL ? "removed"
                                              : "changed";
    const bool has_value =
        miss_input->kind == MISS_INPUT_DEFINE || miss_input->kind == MISS_INPUT_PATH;
    const char *detail = "";
    if (change.before != NULL && change.after != NULL && has_value)
        detail =
            arena_printf(arena, " from '%s' to '%s'", change.before->value, change.after->value);
    else if (change.before != NULL && !text_equal(change.before->label, miss_input->label))
        detail = arena_printf(arena, " (it was %s)", change.before->label);
    json_put_text(report, "kind", kind_names[miss_input->kind]);
    json_put_text(report, "name", name);
    json_put_text(report, "change", verb);
    json_put_text(
        report, "text",
        arena_printf(arena, "%s %s %s%s", kind_names[miss_input->kind], name, verb, detail));
}

/* The plain key is recorded first. A miss that an older release recorded may have no keys. */
static bool has_other_plain_key(const struct miss_inputs *before, const struct miss_inputs *after)
{
    return before->keys.count > 0 && after->keys.count > 0 &&
           !slice_equal(before->keys.items[0], after->keys.items[0]);
}

static const char *find_reason(struct last_build_finder *finder, struct arena *arena,
                               const struct miss *miss, const struct miss_inputs *inputs,
                               struct changes *changes)
{
    if (inputs->recaches)
        return "SHADERD_RECACHE was set";
    const struct last_builds last = last_builds_find(finder, arena, miss, inputs);
    const struct miss_inputs *before = last.anywhere;
    if (before == NULL)
        return "no earlier build of this variant is on record";
    /*
     * Compare with this checkout's last recorded build, unless another checkout's has fewer
     * differences. In that case, this checkout's real last build may have been a hit on the other
     * checkout's result, and hits are not recorded.
     */
    if (last.here != NULL && compare(arena, last.here, inputs, false).count <=
                                 compare(arena, before, inputs, false).count)
        before = last.here;
    *changes = compare(arena, before, inputs, false);
    if (changes->count > 0)
        return "its inputs changed";
    *changes = compare(arena, before, inputs, true);
    if (changes->count > 0)
        return "its paths changed, which matters with -g, diagnostics or __FILE__";
    if (has_other_plain_key(before, inputs))
        return "its options are in another order, or the compiler's environment changed";
    return "nothing changed: the last result was evicted, or was a crash or a limit";
}

static void report_miss(struct last_build_finder *finder, const struct miss *miss, json_t *misses)
{
    struct arena arena = {0};
    struct miss_inputs inputs;
    if (miss_inputs_decode(&arena, miss->inputs, &inputs) && inputs.was_compiled) {
        struct changes changes = {0};
        json_t *report = json_push_object(misses);
        json_put_count(report, "time_ms", miss->time_ms);
        json_put_text(report, "source", inputs.source_name);
        json_put_text(report, "output", inputs.output_name);
        json_put_text(report, "folder", inputs.working_folder);
        json_put_text(report, "reason", find_reason(finder, &arena, miss, &inputs, &changes));
        json_t *list = json_put_array(report, "changes");
        for (size_t i = 0; i < changes.count; i++)
            report_change(&arena, changes.items[i], json_push_object(list));
    }
    arena_close(&arena);
}

void explain_misses(struct db *db, uint32_t limit, json_t *misses)
{
    struct last_build_finder finder = {.db = db};
    int64_t below_id = INT64_MAX;
    for (bool has_more = true; has_more && json_array_size(misses) < limit;) {
        struct arena arena = {0};
        const struct misses rows = history_misses(db, &arena, below_id, limit);
        for (size_t i = 0; i < rows.count && json_array_size(misses) < limit; i++) {
            report_miss(&finder, &rows.items[i], misses);
            below_id = rows.items[i].id;
        }
        has_more = rows.count > 0;
        arena_close(&arena);
    }
    last_build_finder_close(&finder);
}
