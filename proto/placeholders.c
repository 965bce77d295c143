#include "proto/placeholders.h"

#include <string.h>

#define FOLDER_PREFIX "<folder "
#define OUTPUT_PREFIX "<output "

const char *placeholder_for_folder(struct arena *arena, size_t index)
{
    return arena_printf(arena, FOLDER_PREFIX "%zu>", index);
}

const char *placeholder_for_output(struct arena *arena, size_t index)
{
    return arena_printf(arena, OUTPUT_PREFIX "%zu>", index);
}

bool placeholder_is_like(const char *word)
{
    return word[0] == '<';
}

/* Reads the N of a word that is `prefix`, N and ">". N must be less than `count`. */
static bool read_index(struct arena *arena, const char *word, const char *prefix, size_t count,
                       uint64_t *index)
{
    const char *rest = text_after(word, prefix);
    return rest != NULL && count > 0 &&
           text_to_number(arena_copy(arena, (struct slice){rest, strcspn(rest, ">")}).data, 10,
                          count - 1, index);
}

static const char *expand_path(struct arena *arena, const struct request *request,
                               const char *const *output_paths, const char *word)
{
    uint64_t index = 0;
    if (text_equal(word, PLACEHOLDER_SOURCE))
        return request->source_name;
    if (read_index(arena, word, FOLDER_PREFIX, request->include_dirs.count, &index))
        return request->include_dirs.items[index];
    if (read_index(arena, word, OUTPUT_PREFIX, request->outputs.count, &index))
        return output_paths != NULL && output_paths[index] != NULL
                   ? output_paths[index]
                   : request->outputs.items[index].name;
    return word;
}

struct strings placeholders_expand(struct arena *arena, const struct request *request,
                                   const char *const *output_paths)
{
    struct strings words = {0};
    for (size_t i = 0; i < request->flags.count; i++) {
        const char *word = request->flags.items[i];
        if (!text_equal(word, PLACEHOLDER_DEFINES)) {
            VEC_PUSH(arena, &words, expand_path(arena, request, output_paths, word));
            continue;
        }
        for (size_t j = 0; j < request->defines.count; j++)
            VEC_PUSH(arena, &words, arena_printf(arena, "-D%s", request->defines.items[j]));
    }
    return words;
}
