/*
 * Finds the files and modules that a Slang source could name. The scan ignores #if, so it finds a
 * superset. It expands no macro, but records the macros and token pasting that could produce such a
 * name.
 */
#pragma once

#include "client/includes/scan.h"

enum slang_reference_kind {
    SLANG_QUOTED_INCLUDE, /* #include "name" */
    SLANG_ANGLED_INCLUDE, /* #include <name> */
    /* `__include` or `implementing`, which name a source and never a precompiled module. */
    SLANG_MODULE_PART,
    SLANG_IMPORT,     /* import or __import, which may name a precompiled module */
    SLANG_DEPENDENCY, /* a source that a precompiled module was made from */
};

struct slang_reference {
    enum slang_reference_kind kind;
    const char *name; /* a module's name has a slash in place of each dot */
};

struct slang_macro {
    const char *name;
    const char *module; /* the macro's body as a module's name, or null if it is not one */
};

/*
 * The number of keywords that the scan looks for, such as `import`, and the length of the longest.
 */
enum { SLANG_KEYWORD_COUNT = 5, SLANG_MAX_KEYWORD_SIZE = 12 };

/*
 * The words in a source that are parts of a keyword, and that "##" could paste into the whole
 * keyword. Bit J of ends[K][I] is set if some word equals characters I to J - 1 of keyword K.
 */
struct slang_pieces {
    uint16_t ends[SLANG_KEYWORD_COUNT][SLANG_MAX_KEYWORD_SIZE];
};

struct slang_scan {
    /* Its `directives` stay empty. Its `is_doubtful` means that `references` may be incomplete. */
    struct scan common;
    VEC(struct slang_reference) references;
    VEC(struct slang_macro) macros;
    struct slang_pieces pieces;
    bool pastes_tokens;
    bool has_line_directive;
};

/* Scans a source, or the #define lines that stand for a command's -D options. */
struct slang_scan slang_scan_text(struct arena *arena, struct slice text);

void slang_pieces_merge(struct slang_pieces *all, const struct slang_pieces *more);

/* Returns whether the pieces could be pasted into a keyword that names a file or a module. */
bool slang_pieces_make_reference(const struct slang_pieces *pieces);

/* Returns whether the pieces could be pasted into __FILE__. */
bool slang_pieces_make_file_macro(const struct slang_pieces *pieces);
