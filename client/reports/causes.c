#include "client/reports/causes.h"

#include "client/reports/render.h"
#include "proto/base/mem.h"
#include "proto/base/shell.h"
#include "proto/base/table.h"

#include <inttypes.h>
#include <stdio.h>

enum { NAMES_SHOWN = 8 };

/* The rows that share one cause. */
struct cause {
    VEC(const json_t *) rows; /* the latest first */
    bool may_have_more;
};

struct causes {
    VEC_FIELDS(struct cause *);
};

/* Returns a text for a row: either its cause, by which rows are grouped, or its name to print. */
typedef const char *row_text_fn(struct arena *arena, const json_t *row);

static struct causes group_rows(struct arena *arena, const json_t *rows, row_text_fn *cause_of)
{
    struct causes causes = {0};
    struct table by_text = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const struct slice text = slice_of(cause_of(arena, row));
        struct cause *cause = table_get(&by_text, text);
        if (cause == NULL) {
            cause = ARENA_NEW(arena, struct cause, 1);
            cause->may_have_more = json_array_size(rows) == CAUSES_ROW_COUNT;
            table_put(&by_text, text, cause);
            VEC_PUSH(arena, &causes, cause);
        }
        VEC_PUSH(arena, &cause->rows, row);
    }
    table_close(&by_text);
    return causes;
}

static const char *count_of(struct arena *arena, const struct cause *cause)
{
    return arena_printf(arena, "%s%zu", cause->may_have_more ? "at least " : "", cause->rows.count);
}

static struct strings names_of(struct arena *arena, const struct cause *cause, row_text_fn *name_of)
{
    struct strings names = {0};
    for (size_t i = 0; i < cause->rows.count; i++)
        VEC_PUSH(arena, &names, name_of(arena, cause->rows.items[i]));
    strings_sort_unique(&names);
    return names;
}

static void print_names(const struct strings *names)
{
    printf("  In:");
    for (size_t i = 0; i < MIN_OF(names->count, (size_t)NAMES_SHOWN); i++)
        printf("%s %s", i > 0 ? "," : "", names->items[i]);
    if (names->count > NAMES_SHOWN)
        printf(" and %zu more (--json -n %d lists them)", names->count - NAMES_SHOWN,
               CAUSES_ROW_COUNT);
    putchar('\n');
}

static const char *cause_of_failure(struct arena *arena, const json_t *failure)
{
    return arena_printf(arena, "%s\n%s", render_text(failure, "kind"),
                        render_text(failure, "message"));
}

static const char *name_of_failure(struct arena *arena, const json_t *failure)
{
    (void)arena;
    return render_text(failure, "source");
}

static void print_failure(struct arena *arena, const struct cause *cause)
{
    const json_t *latest = cause->rows.items[0];
    const struct strings sources = names_of(arena, cause, name_of_failure);
    uint64_t times = 0;
    for (size_t i = 0; i < cause->rows.count; i++)
        times += json_get_count(cause->rows.items[i], "count");
    if (sources.count > 1)
        printf("%zu sources: %s", sources.count, render_text(latest, "kind"));
    else
        printf("%s: %s", sources.items[0], render_text(latest, "kind"));
    if (cause->rows.count > 1)
        printf(" in %s variants", count_of(arena, cause));
    printf(", %" PRIu64 " time%s, last %s ago\n", times, text_plural(times),
           render_age(arena, latest, "last_ms"));
    render_indented(4, render_text(latest, "message"));
    if (sources.count > 1)
        print_names(&sources);
    printf("  To repeat: cd %s && %s\n", shell_quote(arena, render_text(latest, "folder")),
           render_text(latest, "command"));
}

void causes_print_failures(const json_t *report, size_t limit)
{
    struct arena arena = {0};
    const struct causes causes =
        group_rows(&arena, json_object_get(report, "failures"), cause_of_failure);
    if (causes.count == 0)
        puts("No failure is on record.");
    for (size_t i = 0; i < MIN_OF(causes.count, limit); i++) {
        if (i > 0)
            putchar('\n');
        print_failure(&arena, causes.items[i]);
    }
    arena_close(&arena);
}

/* Returns the miss's reason, followed by an indented line for each change. */
static const char *cause_of_miss(struct arena *arena, const json_t *miss)
{
    const json_t *changes = json_object_get(miss, "changes");
    struct buf text = {0};
    buf_puts(&text, render_text(miss, "reason"));
    for (size_t i = 0; i < json_array_size(changes); i++)
        buf_printf(&text, "\n    %s", render_text(json_array_get(changes, i), "text"));
    return arena_take(arena, &text).data;
}

static const char *name_of_miss(struct arena *arena, const json_t *miss)
{
    const char *output = render_text(miss, "output");
    return arena_printf(arena, "%s%s%s", render_text(miss, "source"),
                        output[0] != '\0' ? " -> " : "", output);
}

static void print_miss(struct arena *arena, const struct cause *cause)
{
    const json_t *latest = cause->rows.items[0];
    const struct strings names = names_of(arena, cause, name_of_miss);
    const char *subject = cause->rows.count > 1
                              ? arena_printf(arena, "%s misses, last", count_of(arena, cause))
                              : arena_printf(arena, "%s,", names.items[0]);
    printf("%s %s ago: %s\n", subject, render_age(arena, latest, "time_ms"),
           cause_of_miss(arena, latest));
    if (cause->rows.count > 1)
        print_names(&names);
}

void causes_print_misses(const json_t *report, size_t limit)
{
    struct arena arena = {0};
    const struct causes causes =
        group_rows(&arena, json_object_get(report, "misses"), cause_of_miss);
    if (causes.count == 0)
        puts("No miss is on record.");
    for (size_t i = 0; i < MIN_OF(causes.count, limit); i++)
        print_miss(&arena, causes.items[i]);
    arena_close(&arena);
}
