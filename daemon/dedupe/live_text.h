/* Follows the conditions and includes of a request, and collects the text that the compile may
 * read. */
#pragma once

#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/* Set the members up to `is_entered`, and zero the others. Close `text` afterwards. */
struct live_text {
    const struct request *request;
    struct outline_cache *outlines;
    struct macros *macros;
    struct arena *arena;
    enum truth *is_entered; /* for each of the request's files */

    struct buf text;
    const char *refusal; /* why the text cannot be known, or null */
    size_t step_count;
};

/* Adds a file that the compiler preprocesses by itself, with all that the file includes. */
void live_text_add_unit(struct live_text *live, uint32_t file);

const struct outline *live_text_outline(const struct live_text *live, uint32_t file);
