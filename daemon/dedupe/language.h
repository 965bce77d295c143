/* What deduplication must know of each compiler. Every list of names ends with null. */
#pragma once

#include "proto/request.h"

struct language {
    /*
     * Returns whether the request's flags and product are known to keep line numbers, comments and
     * defines out of a result that has no messages, and to define no macro of the user's choice.
     */
    bool (*accepts)(const struct request *request);
    const char *const *own_prefixes; /* the macros that the compiler may define start with these */
    const char *const *own_reads;    /* macros that the compiler looks up by itself */
    const char *const *import_words; /* with one of these, any file may be a module of its own */
    bool honours_pragma_once;
};

/* Returns null for a compiler or tool whose requests are not deduplicated. */
const struct language *language_of(enum dialect dialect);

/* Returns whether the compiler may give the name a meaning of its own in a condition. */
bool language_reserves(const struct language *language, const char *name);

enum header_status { HEADER_FOUND, HEADER_MISSING, HEADER_UNCLEAR };

/* Sets `header` to the index of the file that an #include in the file `includer` reads. */
enum header_status language_find_header(const struct request *request, uint32_t includer,
                                        const char *name, bool is_angled, uint32_t *header);
