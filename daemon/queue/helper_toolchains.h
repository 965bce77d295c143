/* The toolchains that a helper serves. The helper's own settings choose them; a job never does. */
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
 * Identifies the toolchain `name`, which is "auto", "builtin", or the name or path of a compiler or
 * a libshaderc. Returns why the toolchain cannot be served, or null. The caller must close
 * `served->identity` in both cases.
 */
const char *served_toolchain_init(struct served_toolchain *served, struct arena *arena,
                                  const char *name, const char *helper, size_t slots);
