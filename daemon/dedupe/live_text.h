/*
 * Follows the #if and #include directives of a request, and collects the live text: the text that
 * the compiler may read, as opposed to the text that it certainly skips.
 */
#pragma once

#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/*
 * The live text of one request. Set the members up to and including `is_entered`, and zero the
 * others. Close `text` afterwards.
 */
struct live_text {
    const struct request *request;
    struct outline_cache *outlines;
    struct macros *macros;
    struct arena *arena;
    /* Output: for each of the request's files, whether the compiler reads it. */
    enum truth *is_entered;

    struct buf text;
    const char *refusal; /* why the text cannot be known, or null */
    size_t step_count;
};

/* Adds the text of one translation unit: the request's file at index `file`, and its includes. */
void live_text_add_unit(struct live_text *live, uint32_t file);

const struct outline *live_text_outline(const struct live_text *live, uint32_t file);
