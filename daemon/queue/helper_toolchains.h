/* The toolchains that a helper serves. Only its own settings choose them, never a job. */
#pragma once

#include "daemon/queue/replies.h"
#include "daemon/toolchain/identity.h"

struct served_toolchain {
    struct identity identity;
    const char *stream;
    struct slice roster_member;
    struct entry_id claim_cursor;
};

/*
 * `name` is auto, builtin, or a glslc or a libshaderc. Returns why it cannot be served, or null.
 * Close the identity either way.
 */
const char *served_toolchain_init(struct served_toolchain *served, struct arena *arena,
                                  const char *name, const char *helper, size_t slots);
