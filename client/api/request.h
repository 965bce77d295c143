/* A request of the C API, and the task that it stands for. */
#pragma once

#include "client/variant/variant_task.h"
#include "shaderd.h"

struct header {
    const char *path;
    struct slice text;
};

struct shaderd_request {
    struct arena arena;
    const char *name;
    struct slice text; /* its data is null for a file */
    struct strings flags;
    VEC(struct header) headers;
    const struct compiler *compiler; /* null leaves the choice to the toolchain setting */
    struct slice spec;               /* of a manifest's variant, encoded; otherwise empty */
    const char *problem;             /* why no compile of it can succeed; or null */
};

/* Returns a copy whose texts are in `arena`, and whose own arena is unused. */
shaderd_request request_copy(struct arena *arena, const shaderd_request *request);

/*
 * Starts `variant`, whose `setups` and `sources` must be set, and which borrows the request.
 * Returns a line for the result's messages, or null.
 */
const char *request_start(const shaderd_request *request, struct variant_task *variant);
