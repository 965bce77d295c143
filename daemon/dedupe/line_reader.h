/*
 * Splits a shader's source into logical lines of tokens, without its comments. It accepts only text
 * that all supported compilers split in the same way, and refuses a file that has anything else.
 */
#pragma once

#include "proto/base/arena.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_NUMBER, /* a number in a form that no compiler complains of */
    TOKEN_STRING, /* a string in a form that no compiler complains of */
    TOKEN_PUNCTUATION,
    TOKEN_ODD, /* a token that a compiler may complain of, even in a block that an #if skips */
};

struct token {
    enum token_kind kind;
    struct slice text;  /* points into the source */
    bool follows_space; /* a space or a comment precedes the token */
};

struct line {
    VEC(struct token) tokens;
    bool has_newline;
    bool has_comment;
    bool has_long_comment; /* a comment on this line spans several lines of the file */
    bool is_continued;     /* a backslash joins several lines of the file */
};

/*
 * The state of reading one source file. Set `rest` to the source, set `arena`, and zero the other
 * members.
 */
struct line_reader {
    struct slice rest;
    struct arena *arena;
    struct line line;     /* the line that was read last */
    const char *refusal;  /* why compilers may split the file differently, or null */
    bool has_odd_comment; /* a compiler may complain of a comment that has been read */
};

/*
 * Reads the next line into `reader->line`. Returns false at the end of the source, or once
 * `reader->refusal` is set.
 */
bool line_reader_next(struct line_reader *reader);

bool token_is(struct token token, const char *text);

/* Returns whether the byte can be part of an identifier. */
bool is_word_byte(char byte);

/* Parses a decimal or hexadecimal integer that fits 32 bits, and has no sign and no suffix. */
bool parse_plain_integer(struct slice text, uint32_t *value);
