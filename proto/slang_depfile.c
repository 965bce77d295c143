#include "proto/slang_depfile.h"

#include "proto/base/path.h"
#include "proto/base/table.h"
#include "proto/candidates.h"
#include "proto/rule_path.h"

#include <string.h>

/* Takes the path up to the next blank or colon that is not escaped. Returns null at the end. */
static const char *take_path(struct arena *arena, struct slice *line)
{
    while (line->size > 0 && (line->data[0] == ' ' || line->data[0] == ':'))
        *line = slice_after(*line, 1);
    if (line->size == 0)
        return NULL;
    struct buf path = {0};
    for (; line->size > 0 && line->data[0] != ' ' && line->data[0] != ':';
         *line = slice_after(*line, 1)) {
        if (line->size > 1 && (line->data[0] == '\\' || line->data[0] == '$'))
            *line = slice_after(*line, 1);
        buf_putc(&path, line->data[0]);
    }
    return arena_take(arena, &path).data;
}

static bool put_target(struct buf *out, const struct request *request, const char *path)
{
    for (size_t i = 0; i < request->outputs.count; i++) {
        if (request->outputs.items[i].place == OUTPUT_TEMPORARY &&
            text_equal(path_name(path), request->outputs.items[i].name)) {
            buf_printf(out, "%zu", i);
            return true;
        }
    }
    buf_putc(out, '-');
    return text_equal(path, "-");
}

static bool put_statement(struct buf *out, struct arena *arena, const struct request *request,
                          const struct table *files, struct slice line)
{
    const char *target = take_path(arena, &line);
    if (target == NULL || !put_target(out, request, target))
        return false;
    for (const char *path; (path = take_path(arena, &line)) != NULL;) {
        const struct request_file *file = table_get(files, slice_of(path));
        if (file == NULL)
            return false;
        buf_printf(out, " %zu", (size_t)(file - request->files.items));
    }
    buf_putc(out, '\n');
    return true;
}

struct slice slang_depfile_to_portable(struct arena *arena, const struct request *request,
                                       struct slice depfile)
{
    struct table files = {0}; /* maps a real path to its struct request_file */
    for (size_t i = 0; i < request->files.count; i++) {
        if (request->files.items[i].real_path != NULL)
            table_put(&files, slice_of(request->files.items[i].real_path),
                      &request->files.items[i]);
    }
    struct buf portable = {0};
    bool is_known = true;
    for (struct slice line; is_known && slice_split(&depfile, '\n', &line);)
        is_known = put_statement(&portable, arena, request, &files, line);
    table_close(&files);
    const struct slice text = arena_take(arena, &portable);
    return is_known ? text : SLICE("");
}

/* Returns whether `word` is a number less than `count`. */
static bool read_index(struct arena *arena, struct slice word, size_t count, uint64_t *index)
{
    return count > 0 && text_to_number(arena_copy(arena, word).data, 10, count - 1, index);
}

struct slice slang_depfile_from_portable(struct arena *arena, const struct request *request,
                                         struct slice portable, const char *const *output_paths)
{
    struct buf depfile = {0};
    for (struct slice line; slice_split(&portable, '\n', &line);) {
        struct slice word = SLICE("");
        uint64_t index = 0;
        slice_split(&line, ' ', &word);
        rule_path_put(&depfile, read_index(arena, word, request->outputs.count, &index)
                                    ? output_paths[index]
                                    : "-");
        buf_putc(&depfile, ':');
        while (slice_split(&line, ' ', &word) &&
               read_index(arena, word, request->files.count, &index)) {
            buf_putc(&depfile, ' ');
            rule_path_put(&depfile, request->files.items[index].real_path);
        }
        buf_putc(&depfile, '\n');
    }
    return arena_take(arena, &depfile);
}

static struct slice any_spelling_of(struct arena *arena, const char *path)
{
    return slice_of(path_fold_case(arena, candidate_simplify(arena, path)));
}

bool slang_depfile_is_covered(struct arena *arena, const struct request *request,
                              struct slice depfile)
{
    struct table known = {0};
    for (size_t i = 0; i < request->files.count; i++)
        table_add(&known, any_spelling_of(arena, request->files.items[i].real_path));
    bool is_covered = true;
    for (struct slice line; slice_split(&depfile, '\n', &line);) {
        take_path(arena, &line);
        for (const char *path; (path = take_path(arena, &line)) != NULL;)
            is_covered &= table_get(&known, any_spelling_of(arena, path)) != NULL;
    }
    table_close(&known);
    return is_covered;
}
