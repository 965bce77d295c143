/*
 * A candidate is a path at which a compiler may look for an input. A request of a dialect that
 * lists candidates holds every such path, with the file that is there or the fact that none is. A
 * worker can therefore answer each of the compiler's questions about the disk from the request
 * alone, and creating or changing any of those files changes the key.
 *
 * The candidates that lead to a file are the includes of the request's first file, and the others
 * are the request's `absent` list. Each is a name within the source's folder or within one of the
 * request's `include_dirs`, so the plain key holds no path of the checkout. Two candidates have the
 * same `file` exactly if the compiler takes them for one file, as `#pragma once` does.
 */
#pragma once

#include "proto/request.h"

/* Returns the folder that a candidate's name is relative to, as it was typed. It may be "". */
const char *candidate_folder(struct arena *arena, const struct request *request,
                             const struct include *candidate);

/* Returns the candidate's folder and name, joined. An empty name stands for the folder itself. */
const char *candidate_path(struct arena *arena, const struct request *request,
                           const struct include *candidate);

/*
 * Returns `path` without "." parts and repeated separators, so that two spellings of a candidate
 * can be compared. It keeps "..", whose meaning depends on links.
 */
const char *candidate_simplify(struct arena *arena, const char *path);

/* Returns whether `bytes` may contain the path of one of the request's files, in any spelling. */
bool candidates_show_in(const struct request *request, struct slice bytes);

/*
 * Returns one item for each of the request's files: the file's real path if the spelled key (see
 * proto/key.h) omits that path, and otherwise null. The key omits the real path of a file that the
 * request names only by relative paths, so that the request also hits from another checkout. The
 * key omits no real path if `shows_location` is set.
 */
const char **candidates_unkeyed_paths(struct arena *arena, const struct request *request);
