/* Resolves includes by each compiler's own search rule, to make a request self-contained. */
#pragma once

#include "client/includes/sources.h"

/*
 * Sets the request's files to `source` and all that it could include. The request must already have
 * its dialect, source name and include folders. Returns a message if the files exceed a limit, and
 * otherwise null.
 */
const char *graph_build(struct request *request, struct arena *arena, struct sources *sources,
                        struct source *source);

/* Returns the source from which `request->files.items[file]` was read. */
struct source *graph_source(const struct request *request, size_t file);
