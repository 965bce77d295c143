/*
 * The simple objects that the worker hands to Slang. They have no reference counts, because each
 * lives as long as the job, which outlasts the compile that uses the object.
 */
#pragma once

#include "daemon/worker/slang/api.h"
#include "proto/base/arena.h"

/* Serves as both `add_reference` and `release` for such an object. */
uint32_t slang_object_keep(void *self);

/* Does the work of `query_interface` for an object that has the `count` interfaces in `ids`. */
slang_status slang_object_query(void *self, const struct slang_interface_id *ids, size_t count,
                                const struct slang_interface_id *wanted, void **object);

/* Returns a blob that borrows `bytes`. A NUL must follow them, since Slang's lexer reads ahead. */
struct slang_blob *slang_blob_over(struct arena *arena, struct slice bytes);

/* A writer that collects everything that Slang writes to it. */
struct slang_capture {
    struct slang_writer writer;
    struct buf bytes; /* the caller closes this buffer */
};

void slang_capture_init(struct slang_capture *capture);
