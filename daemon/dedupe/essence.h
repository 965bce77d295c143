/*
 * The essence of a request is all of it that can affect a successful compile without messages. It
 * leaves out comments, empty lines, the blocks that an #if certainly skips, and the defines that
 * are never read. If two requests have the same essence, and one compiles without messages, then so
 * does the other, and to the same output.
 *
 * Finding the essence follows the directives as a preprocessor does, but expands no program text.
 * Wherever compilers could disagree, or the answer depends on a compiler's own macros, the doubtful
 * part stays in the essence, or else the request has none.
 *
 *   essence ::= plain fields of the key, without unread defines and without digests
 *               'Q' version has_leading_version bytes(text) (number(file) bytes(content))*
 *
 * The whole graph of includes is thus kept, so both requests also have the same include trace. A
 * file's content is kept as it is if its line numbers or comments could matter.
 */
#pragma once

#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/* Raise this with every change to what an essence leaves out, since caches keep its hash. */
enum { ESSENCE_VERSION = 1 };

struct essence {
    struct buf fields;      /* to be hashed */
    enum truth *is_entered; /* for each of the request's files: whether the compile reads it */
};

/*
 * Returns why the request has no essence, or null. Close `fields` either way. `is_entered` is
 * allocated in `arena`. `toolchain` is the identity, and each content's hash must be set.
 */
const char *essence_find(struct essence *essence, struct outline_cache *cache, struct arena *arena,
                         const struct request *request, const char *toolchain);
