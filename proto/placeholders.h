/*
 * The flags of a request that lists candidates are its whole command line, in order, with a
 * placeholder word wherever a path or the defines belong. The plain key therefore holds no path.
 *
 *   <source>     the request's source name
 *   <folder N>   the item N of its include_dirs
 *   <output N>   the path of its output N
 *   <defines>    one word, -DNAME or -DNAME=VALUE, for each of its defines
 */
#pragma once

#include "proto/request.h"

#define PLACEHOLDER_SOURCE "<source>"
#define PLACEHOLDER_DEFINES "<defines>"

const char *placeholder_for_folder(struct arena *arena, size_t index);
const char *placeholder_for_output(struct arena *arena, size_t index);

/*
 * Returns whether `word` could be mistaken for a placeholder. The client runs a command with such a
 * word as typed, and caches nothing.
 */
bool placeholder_is_like(const char *word);

/*
 * Returns the command line with each placeholder replaced, and without the program's name.
 * `output_paths` has one item for each of the request's outputs. If the array or an item is null,
 * the `name` of the request's output is used.
 */
struct strings placeholders_expand(struct arena *arena, const struct request *request,
                                   const char *const *output_paths);
