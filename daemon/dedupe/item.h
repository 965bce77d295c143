/* The items that make up an outline, and the identifiers that they refer to. */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"

struct definition;
struct item;

enum macro_state { MACRO_UNDEFINED, MACRO_DEFINED, MACRO_UNKNOWN };

/* An identifier. A vocabulary has a single struct for each spelling. */
struct word {
    struct slice text;
    uint64_t listed_in_item; /* keeps an item from listing the word twice */

    /* For macros.c alone. The members after each round are valid only in that round. */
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

/* A token as the expression of an #if sees it. With no word and no symbol, it is a number. */
struct term {
    struct word *word;
    char symbol[3]; /* an operator or a parenthesis; "?" for a token of any other kind */
    uint32_t number;
};

struct terms {
    VEC_FIELDS(struct term);
};

enum item_kind {
    ITEM_TEXT, /* program text, or a directive that changes neither macros nor what is read */
    ITEM_DEFINE,
    ITEM_UNDEF,
    ITEM_IF, /* also #ifdef and #ifndef, whose terms are those of the equivalent #if */
    ITEM_ELIF,
    ITEM_ELSE,
    ITEM_ENDIF,
    ITEM_INCLUDE,
    ITEM_PRAGMA_ONCE,
    ITEM_UNSUPPORTED, /* its effect is not known, unless an #if leaves it out */
};

struct item {
    enum item_kind kind;
    struct slice text;     /* without comments and empty lines, and with single spaces */
    struct slice oddities; /* the parts that a compiler may complain of even if it skips the item */
    struct words words;    /* all that could be macros here; for a #define, those of its body */
    struct words open_calls; /* the words before the parentheses that the item leaves open */
    struct word *name;       /* of a #define or an #undef */
    struct terms terms;      /* of a condition, or of a macro's body */
    const char *header;      /* the name in an #include */
    bool is_angled;
    bool has_parameters;
    bool has_hash; /* the macro's body stringizes or pastes */
    bool pastes;
    bool may_be_ignored; /* glslang ignores a #define that has no space after the macro's name */
};

/* All words that some outlines use. A zero-filled struct is empty. */
struct vocabulary {
    struct table words;
    struct arena arena;  /* also holds the items that refer to the words */
    uint64_t last_stamp; /* the source of the stamps and rounds in the words */
};

struct word *vocabulary_word(struct vocabulary *vocabulary, struct slice text);

void vocabulary_close(struct vocabulary *vocabulary);
