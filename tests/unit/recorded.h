/*
 * Makes requests from command lines, for the tests of a compiler that lists candidates, and checks
 * them against the file recorded.txt. The test program sets `compiler` and `toolchain_path`.
 */
#pragma once

#include "client/compilers/flags.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"
#include "proto/candidates.h"
#include "proto/key.h"
#include "tests/unit/unit.h"

static const struct compiler *compiler;
static const char *toolchain_path;
static struct arena arena;
static struct sources sources;

static inline struct strings split(const char *line)
{
    struct strings words = {0};
    assert_null(shell_read_line(&(struct shell_reader){.rest = slice_of(line)}, &arena, &words));
    return words;
}

static inline const struct parsed_command *parse(const char *line)
{
    const struct strings words = split(line);
    return compiler->parse(&arena, &sources, "", &words);
}

static inline struct request load_input(const struct parsed_input *input)
{
    struct task task = {.compiler = compiler,
                        .request = {.dialect = compiler->dialect,
                                    .toolchain.path = toolchain_path,
                                    .working_folder = file_working_folder(&arena)}};
    task_set_input(&task, input);
    task.source = sources_look(&sources, input->source_name, false)->source;
    assert_non_null(task.source);
    assert_null(task_find_files(&task, &task.request, &arena, &sources));
    for (size_t i = 0; i < task.request.files.count; i++) {
        struct content *content = task.request.files.items[i].content;
        content->hash = hash_of(content->bytes);
    }
    return task.request;
}

static inline struct request load(const char *line)
{
    const struct parsed_command *command = parse(line);
    assert_null(command->why_not_plain);
    return load_input(&command->inputs.items[0]);
}

static inline bool key_alike(const char *a, const char *b)
{
    const struct request requests[] = {load(a), load(b)};
    return hash_equal(key_for_request(&requests[0], "t").plain,
                      key_for_request(&requests[1], "t").plain);
}

static inline struct compile_flags take_flags(const char *line)
{
    struct compile_flags flags = {.compiler = compiler};
    const struct strings words = split(line);
    assert_null(compile_flags_parse(&flags, &arena, &sources, &words));
    return flags;
}

static inline void assert_none_is_plain(struct strings lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        if (parse(lines.items[i])->why_not_plain == NULL)
            fail_msg("'%s' was taken for a plain compile", lines.items[i]);
    }
}

/* The record has the paths that a compiler which resolves links came to, without "x/..". */
static inline const char *spell_as_recorded(const char *path)
{
    return compiler->candidates.sameness == SAME_BY_REAL_PATH ? path_normalize(&arena, path)
                                                              : candidate_simplify(&arena, path);
}

static inline bool has_path(const struct request *request, const struct includes *candidates,
                            const char *path)
{
    for (size_t i = 0; i < candidates->count; i++) {
        if (text_equal(spell_as_recorded(candidate_path(&arena, request, &candidates->items[i])),
                       path))
            return true;
    }
    return false;
}

static inline void check_tried(const struct request *request, const struct strings *paths)
{
    assert_null(request->uncached);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = spell_as_recorded(paths->items[i]);
        const bool exists = stamp_kind(stamp_of_path(path)) == FILE_REGULAR;
        if (!text_equal(path, spell_as_recorded(request->source_name)) &&
            !has_path(request, exists ? &request->files.items[0].includes : &request->absent, path))
            fail_msg("%s is no candidate of %s", path, request->source_name);
    }
}

static inline void check_written(const struct parsed_input *input, const struct strings *paths)
{
    struct strings expected = {0};
    for (size_t i = 0; i < input->outputs.count; i++) {
        if (input->outputs.items[i].place != OUTPUT_ON_STDOUT)
            VEC_PUSH(&arena, &expected,
                     i == 0 ? input->output.path : input->more_outputs.items[i - 1].path);
    }
    strings_sort_unique(&expected);
    assert_string_equal(shell_join(&arena, &expected), shell_join(&arena, paths));
}

/* Returns how many commands were checked. */
static inline size_t check_record(void)
{
    struct shell_reader reader = {0};
    assert_int_equal(file_read(&arena, "recorded.txt", SIZE_MAX / 2, &reader.rest), 0);
    struct parsed_input input = {0};
    size_t checks = 0;
    while (reader.rest.size > 0) {
        struct strings words = {0};
        assert_null(shell_read_line(&reader, &arena, &words));
        if (words.count == 0)
            continue;
        const struct strings rest = strings_over(words.items + 1, words.count - 1);
        if (text_equal(words.items[0], "command")) {
            const struct parsed_command *command = compiler->parse(&arena, &sources, "", &rest);
            assert_null(command->why_not_plain);
            input = command->inputs.items[0];
        } else if (text_equal(words.items[0], "tried")) {
            const struct request request = load_input(&input);
            check_tried(&request, &rest);
            checks++;
        } else {
            check_written(&input, &rest);
        }
    }
    return checks;
}
