/*
 * Finds the files and modules that a Slang source could name. The scan ignores #if, so it finds a
 * superset. It expands no macro, but notes all that could hide a name behind one.
 */
#pragma once

#include "client/includes/scan.h"

enum slang_reference_kind {
    SLANG_QUOTED_INCLUDE, /* #include "name" */
    SLANG_ANGLED_INCLUDE, /* #include <name> */
    SLANG_MODULE_PART,    /* __include or implementing, which name only a source */
    SLANG_IMPORT,         /* import or __import, which may name a precompiled module */
    SLANG_DEPENDENCY,     /* a source that a precompiled module was made from */
};

struct slang_reference {
    enum slang_reference_kind kind;
    const char *name; /* a module's name has a slash in place of each dot */
};

struct slang_macro {
    const char *name;
    const char *module; /* the macro's body as a module's name, or null if it is not one */
};

/* The words that matter to the scan, and that "##" could make from shorter words. */
enum { SLANG_KEYWORD_COUNT = 5, SLANG_MAX_KEYWORD_SIZE = 12 };

/* Bit J of ends[K][I] says that some word equals the characters from I up to J of keyword K. */
struct slang_pieces {
    uint16_t ends[SLANG_KEYWORD_COUNT][SLANG_MAX_KEYWORD_SIZE];
};

struct slang_scan {
    struct scan common; /* has no directives; `is_doubtful` says that a name may be hidden */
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
