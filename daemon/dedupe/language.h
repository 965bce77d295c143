/* What deduplication must know of each compiler. Every list of names ends with null. */
#pragma once

#include "proto/request.h"

struct language {
    /*
     * Returns whether the request's options allow deduplication. With its flags and its kind of
     * output, a result that has no messages must contain no line numbers, comments or defines. The
     * flags must also not define or undefine macros of the user's choice.
     */
    bool (*accepts)(const struct request *request);
    const char *const *own_prefixes; /* the prefixes of the compiler's predefined macros */
    /* Macros that the compiler reads even if the source never names them. */
    const char *const *own_reads;
    /* Keywords that import a module. If a source uses one, any file may be compiled as a module. */
    const char *const *import_words;
    bool honours_pragma_once;
};

/* Returns null for a compiler or tool whose requests are not deduplicated. */
const struct language *language_of(enum dialect dialect);

/* Returns whether the compiler may treat `name` as a predefined macro or an operator in an #if. */
bool language_reserves(const struct language *language, const char *name);

enum header_status { HEADER_FOUND, HEADER_MISSING, HEADER_UNCLEAR };

/*
 * Resolves an #include of `name` in the file `includer`. If the result is HEADER_FOUND, `*header`
 * is the included file. Both files are indexes of `request->files`.
 */
enum header_status language_find_header(const struct request *request, uint32_t includer,
                                        const char *name, bool is_angled, uint32_t *header);
