#include "client/sets/cmake_paths.h"

#include "proto/base/path.h"
#include "proto/platform/file.h"

struct cmake_paths cmake_paths_make(struct arena *arena, const char *source_folder,
                                    const char *binary_folder, const char *manifest)
{
    const char *source = path_normalize(arena, source_folder);
    const char *file = path_normalize(arena, path_resolve(arena, binary_folder, manifest));
    const size_t size = path_shared_folder_size(file, arena_printf(arena, "%s/", source), SIZE_MAX);
    return (struct cmake_paths){source, binary_folder, {file, size}};
}

const char *cmake_paths_respell(const struct cmake_paths *paths, struct arena *arena,
                                const char *given)
{
    const char *absolute = path_resolve(arena, paths->binary_folder, given);
    const char *normal = path_normalize(arena, absolute);
    if (!slice_starts_with(slice_of(arena_printf(arena, "%s/", normal)), paths->checkout))
        return absolute;
    const char *relative = path_relative(arena, paths->source_folder, normal);
    if (relative[0] == '\0' || relative[0] == '-')
        relative = arena_printf(arena, "./%s", relative);
    /*
     * After a symbolic link, ".." may lead elsewhere, so check that both paths name the same file.
     */
    const struct stamp stamp = stamp_of_path(relative);
    const struct stamp wanted = stamp_of_path(absolute);
    const bool is_same = stamp_kind(stamp) != FILE_ABSENT &&
                         slice_equal(SLICE_OVER(stamp.id), SLICE_OVER(wanted.id));
    return is_same ? relative : absolute;
}

void cmake_paths_respell_flags(const struct cmake_paths *paths, struct arena *arena,
                               struct strings *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        const char **word = &flags->items[i];
        const char *joined_folder = text_after(*word, "-I");
        const bool takes_path = text_equal(*word, "-I") || text_equal(*word, "-flimit-file");
        if (takes_path && i + 1 < flags->count) {
            i++;
            flags->items[i] = cmake_paths_respell(paths, arena, flags->items[i]);
        } else if (!takes_path && joined_folder != NULL) {
            *word = arena_printf(arena, "-I%s", cmake_paths_respell(paths, arena, joined_folder));
        }
    }
}
