/* A temporary copy of a request's files, for a real compiler, when the disk does not hold them. */
#pragma once

#include "proto/request.h"

struct source_copy {
    const char *root;   /* null if there is none */
    const char *folder; /* stands for the working folder */
};

/* Fills `root`, a normalized path that the caller removes later. Returns 0 or an errno value. */
int source_copy_make(struct source_copy *source_copy, struct arena *arena,
                     const struct request *request, const char *root);

/* Where a path of the request is, from the copy's folder. */
const char *source_copy_path(const struct source_copy *source_copy, struct arena *arena,
                             const char *path);

/* The compiler's text, with such paths as the request spells them. */
struct slice source_copy_unmap(const struct source_copy *source_copy, struct arena *arena,
                               struct slice text);

/* The same for the file names in a module. Anything that is no module is left as it is. */
struct slice source_copy_unmap_module(const struct source_copy *source_copy, struct arena *arena,
                                      struct slice module);
