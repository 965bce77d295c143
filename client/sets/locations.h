/* Finds the files and lines that a compiler's messages point to, for editors and CI. */
#pragma once

#include "proto/base/arena.h"

enum diagnostic_kind { DIAGNOSTIC_ERROR, DIAGNOSTIC_WARNING, DIAGNOSTIC_NOTE };

struct location {
    const char *file; /* as the compiler spelled it; null if it is not known */
    uint32_t line;    /* from 1; 0 if it is not known */
    uint32_t column;  /* the same */
    enum diagnostic_kind kind;
    struct slice text; /* what was said of that place */
};

struct locations {
    VEC_FIELDS(struct location);
};

/* Returns "error", "warning" or "note". */
const char *diagnostic_kind_name(enum diagnostic_kind kind);

/*
 * Reads the messages of any compiler, and shaderd's own. A line that does not say how severe it is
 * counts as `kind`.
 */
struct locations locations_find(struct arena *arena, struct slice text, enum diagnostic_kind kind);

/* Returns the location that best stands for a whole message of that kind. It may have no file. */
struct location locations_first_of(const struct locations *locations, enum diagnostic_kind kind);
