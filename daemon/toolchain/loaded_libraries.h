/* The libraries that a compiler may open at run time, which its executable does not list. */
#pragma once

#include "proto/base/arena.h"
#include "proto/dialect.h"

/*
 * Returns the names to give linkage_list() as `loaded`, for the program at `real_path`. First comes
 * the unversioned file name of each library that the dialect may open. Then come the paths of
 * versioned copies of those libraries, in the program's folder or in the "lib" folder beside it.
 */
struct strings loaded_libraries_names(struct arena *arena, enum dialect dialect,
                                      const char *real_path);

/* The folders in which a program usually keeps its own libraries, relative to its folder. */
extern const char *const loaded_libraries_usual_folders[];
