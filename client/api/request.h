/* A request of the C API, and its conversion into a variant task. */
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
    struct slice text; /* the source; `text.data` is null if the source is a file */
    struct strings flags;
    VEC(struct header) headers;
    const struct compiler *compiler; /* null leaves the choice to the toolchain setting */
    struct slice spec;               /* the encoded spec of a manifest's variant; otherwise empty */
    const char *problem; /* an error that every compile of this request reports; or null */
};

/* Returns a deep copy of the request. The copy is allocated in `arena`, not in its own arena. */
shaderd_request request_copy(struct arena *arena, const shaderd_request *request);

/*
 * Starts `variant` as a compile of `request`, which must outlive it. The caller must have set
 * `variant->setups` and `variant->sources`. Returns a note for the result's messages, or null.
 */
const char *request_start(const shaderd_request *request, struct variant_task *variant);
