/* Finds the files and lines that a compiler's messages point to, for editors and CI. */
#pragma once

#include "proto/base/arena.h"

enum diagnostic_kind { DIAGNOSTIC_ERROR, DIAGNOSTIC_WARNING, DIAGNOSTIC_NOTE };

struct location {
    const char *file; /* as the compiler spelled it; null if it is not known */
    uint32_t line;    /* from 1; 0 if it is not known */
    uint32_t column;  /* from 1; 0 if it is not known */
    enum diagnostic_kind kind;
    struct slice text; /* the message, without its location and severity */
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

/*
 * Returns the first location of that kind that has a line, or else the first of that kind. If there
 * is none, the result has a null `file`.
 */
struct location locations_first_of(const struct locations *locations, enum diagnostic_kind kind);
