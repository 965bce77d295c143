/*
 * An outline is a file as the preprocessor sees it: a list of directives, and of the runs of
 * program text between them. It does not depend on any define, so all variants of a shader, and all
 * shaders that include a header, use one outline of that file.
 */
#pragma once

#include "daemon/dedupe/item.h"
#include "proto/base/hash.h"

struct outline {
    const char *refusal; /* why the file has no outline, or null */
    VEC(struct item) items;
    bool has_bom;
    bool has_odd_comment;     /* a compiler may complain of a comment */
    bool has_leading_version; /* the file's first line is a #version, which ES shaders require */
    /*
     * glslang's scan of the raw text may find a "#version" that is not the first directive, for
     * example in a comment.
     */
    bool has_hidden_version;
};

/* Outlines and their words, kept between requests. A zero-filled struct is empty. */
struct outline_cache {
    struct table outlines; /* struct outline, by the hash of the file's content */
    struct vocabulary vocabulary;
    size_t source_size; /* the total size of the outlined files, plus an overhead for each */
};

/* Frees all outlines and words, and leaves an empty cache. */
void outline_cache_close(struct outline_cache *cache);

/*
 * Returns the outline of `source`, whose hash is `hash`. The outline is valid until the cache is
 * closed.
 */
const struct outline *outline_cache_get(struct outline_cache *cache, struct slice source,
                                        struct hash hash);
