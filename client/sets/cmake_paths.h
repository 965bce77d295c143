/*
 * Rewrites the paths that the CMake function shaderd_add_shaders() passes to the client. That
 * function runs the client in the project's source folder, so that the sources can have the same
 * relative paths in every checkout. CMake cannot make the paths relative itself, because some come
 * from generator expressions.
 */
#pragma once

#include "proto/base/arena.h"

struct cmake_paths {
    const char *source_folder; /* the client's working folder, as CMake spells it */
    const char *binary_folder; /* where the command line's relative paths start */
    struct slice checkout; /* the deepest folder that holds the source folder and the manifest */
};

struct cmake_paths cmake_paths_make(struct arena *arena, const char *source_folder,
                                    const char *binary_folder, const char *manifest);

/*
 * Returns the path of an input relative to the source folder. A path outside the checkout, such as
 * an SDK's, is made absolute, since it does not move with the checkout.
 */
const char *cmake_paths_respell(const struct cmake_paths *paths, struct arena *arena,
                                const char *given);

/* Applies cmake_paths_respell(), in place, to the paths of -I and -flimit-file in `flags`. */
void cmake_paths_respell_flags(const struct cmake_paths *paths, struct arena *arena,
                               struct strings *flags);
