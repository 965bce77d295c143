/* The items of an outline (see outline.h), and the identifiers that the items refer to. */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"

struct definition;
struct item;

enum macro_state { MACRO_UNDEFINED, MACRO_DEFINED, MACRO_UNKNOWN };

/* An identifier. A vocabulary has a single struct for each spelling. */
struct word {
    struct slice text;
    /* The stamp of the last item that listed this word, so that no item lists the word twice. */
    uint64_t listed_in_item;

    /*
     * Only macros.c uses the members below. The three after `request_round` are valid only while it
     * equals the `request_round` of struct macros, and likewise for the two after `unit_round`.
     */
    uint64_t request_round;
    bool is_used;
    bool is_named;
    struct definition *unused_definitions;
    uint64_t unit_round;
    enum macro_state state;
    const struct item *definition;
};

struct words {
    VEC_FIELDS(struct word *);
};

/*
 * A token of an #if condition or of a macro body. It is a number if `word` is null and `symbol` is
 * empty.
 */
struct term {
    struct word *word;
    char symbol[3]; /* an operator or a parenthesis; "?" for a token of any other kind */
    uint32_t number;
};

struct terms {
    VEC_FIELDS(struct term);
};

enum item_kind {
    ITEM_TEXT, /* program text, or a directive that affects no macro, condition or include */
    ITEM_DEFINE,
    ITEM_UNDEF,
    ITEM_IF, /* also #ifdef and #ifndef, whose terms are those of the equivalent #if */
    ITEM_ELIF,
    ITEM_ELSE,
    ITEM_ENDIF,
    ITEM_INCLUDE,
    ITEM_PRAGMA_ONCE,
    ITEM_UNSUPPORTED, /* its effect is unknown, so a request that may read it has no essence */
};

struct item {
    enum item_kind kind;
    /* The item's source without comments or empty lines, and with runs of spaces collapsed. */
    struct slice text;
    struct slice oddities; /* the parts that a compiler may complain of even if it skips the item */
    struct words words; /* the identifiers that could be macros; for a #define, those in its body */
    /* For each "(" that the item leaves unclosed, the identifier before it. */
    struct words open_calls;
    struct word *name;  /* the macro that a #define or an #undef names */
    struct terms terms; /* the tokens of a condition, or of an object-like macro's body */
    const char *header; /* the name in an #include */
    bool is_angled;
    bool has_parameters;
    bool has_hash; /* the macro's body stringizes or pastes */
    bool pastes;
    bool may_be_ignored; /* glslang ignores a #define that has no space after the macro's name */
};

/* The interned identifiers of all outlines in one outline cache. A zero-filled struct is empty. */
struct vocabulary {
    struct table words;
    struct arena arena; /* also holds the items that refer to the words */
    /* A counter that supplies unique values for `listed_in_item` and the rounds in struct word. */
    uint64_t last_stamp;
};

struct word *vocabulary_word(struct vocabulary *vocabulary, struct slice text);

void vocabulary_close(struct vocabulary *vocabulary);
