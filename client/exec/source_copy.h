/* A temporary copy of a request's files, for a real compiler, when the disk does not hold them. */
#pragma once

#include "proto/request.h"

struct source_copy {
    const char *root;   /* null if there is no copy */
    const char *folder; /* stands for the working folder */
};

/*
 * Copies the request's files into `root`, a normalized path that the caller removes later. Returns
 * 0 or an errno value.
 */
int source_copy_make(struct source_copy *source_copy, struct arena *arena,
                     const struct request *request, const char *root);

/* Returns the path by which a compiler in the copy's folder reaches a path of the request. */
const char *source_copy_path(const struct source_copy *source_copy, struct arena *arena,
                             const char *path);

/* Returns the compiler's text with each path in the copy spelled as the request spells it. */
struct slice source_copy_unmap(const struct source_copy *source_copy, struct arena *arena,
                               struct slice text);

/*
 * Works like source_copy_unmap(), for the file names in a module. Bytes that are not a module are
 * returned unchanged.
 */
struct slice source_copy_unmap_module(const struct source_copy *source_copy, struct arena *arena,
                                      struct slice module);
