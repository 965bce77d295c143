/*
 * Finds the files that a GLSL source could include. In GLSL, the name after #include cannot be a
 * macro, so a scan that ignores #if, and even comments, finds a superset.
 */
#pragma once

#include "proto/base/arena.h"

struct directive {
    const char *name;
    bool is_angled;
    /* The name is in a __has_include, which a macro may carry into another file. */
    bool is_test;
    bool is_guess;   /* the name is a macro's value, which an #include might use */
    bool was_missed; /* the compiler asked for the file, and the scan had not found it */
};

struct scan {
    VEC(struct directive) directives; /* without repeats */
    bool is_doubtful;                 /* there is an #include that the scan could not read */
    bool reads_clock;                 /* the text may use a macro such as __DATE__ */
    bool reads_own_name;              /* the text may use __FILE__ */
};

struct scan scan_includes(struct arena *arena, struct slice text);
