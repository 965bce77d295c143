/*
 * The essence of a request consists of the parts of the request that can affect a successful
 * compile without messages. It leaves out comments, empty lines, the blocks that an #if certainly
 * skips, and the defines that are never read. If two requests have the same essence, and one
 * compiles without messages, then so does the other, and to the same output.
 *
 * Finding the essence follows the directives as a preprocessor does, but expands no program text.
 * Wherever compilers could disagree, or the answer depends on a compiler's own macros, the doubtful
 * part stays in the essence, or else the request gets no essence and is not deduplicated.
 *
 *   essence ::= plain fields of the key, without unread defines and without digests
 *               'Q' version has_leading_version bytes(text) (number(file) bytes(content))*
 *
 * The plain fields (see proto/key.h) contain the whole include graph, so two requests with the same
 * essence also have the same include trace. A file's content is added verbatim if its line numbers
 * or comments could matter.
 */
#pragma once

#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/*
 * Increment this whenever the rules for what an essence omits change, because caches store links
 * under the hashes of essences.
 */
enum { ESSENCE_VERSION = 1 };

struct essence {
    struct buf fields;      /* the encoded essence, which the caller hashes */
    enum truth *is_entered; /* for each of the request's files: whether the compile reads it */
};

/*
 * Computes the request's essence. Returns null on success, or the reason why the request has no
 * essence. The caller must close `essence->fields` in both cases. `essence->is_entered` is
 * allocated in `arena`. `toolchain` is the toolchain's identity. The content hash of each file in
 * the request must be set.
 */
const char *essence_find(struct essence *essence, struct outline_cache *cache, struct arena *arena,
                         const struct request *request, const char *toolchain);
