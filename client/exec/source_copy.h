/*
 * A temporary copy of a request's files. A real compiler reads the copy when the files on disk are
 * missing, or differ from the request's.
 */
#pragma once

#include "proto/request.h"

struct source_copy {
    const char *root;   /* null if there is no copy */
    const char *folder; /* the working folder's counterpart within the copy */
};

/*
 * Copies the request's files into `root`, a normalized path that the caller removes later. Returns
 * 0 or an errno value.
 */
int source_copy_make(struct source_copy *source_copy, struct arena *arena,
                     const struct request *request, const char *root);

/* Translates a path of the request for a compiler that runs in `source_copy->folder`. */
const char *source_copy_path(const struct source_copy *source_copy, struct arena *arena,
                             const char *path);

/*
 * Returns `text`, which the compiler wrote, with each path into the copy replaced by the request's
 * own spelling of that path.
 */
struct slice source_copy_unmap(const struct source_copy *source_copy, struct arena *arena,
                               struct slice text);

/*
 * Works like source_copy_unmap(), for the file names in a module. Bytes that are not a module are
 * returned unchanged.
 */
struct slice source_copy_unmap_module(const struct source_copy *source_copy, struct arena *arena,
                                      struct slice module);
