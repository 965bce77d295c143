/*
 * Splits Slang source into tokens, with the compiler's own rules for comments and literals. Unlike
 * "#include", the word "import" is common in comments, so the scan must skip comments exactly.
 */
#pragma once

#include "proto/base/arena.h"

enum slang_token_kind {
    SLANG_TOKEN_END,
    SLANG_TOKEN_NEWLINE,
    SLANG_TOKEN_WORD,    /* an identifier, or part of a number */
    SLANG_TOKEN_STRING,  /* its text is what stands between the quotes, with any escapes */
    SLANG_TOKEN_LITERAL, /* a character, a raw string, or a string that is not closed */
    SLANG_TOKEN_OTHER,   /* one character of punctuation */
};

struct slang_token {
    enum slang_token_kind kind;
    struct slice text;
};

/* Returns `text` with its continued lines joined, as slang_token_take() needs it. */
struct slice slang_tokens_prepare(struct arena *arena, struct slice text);

/* Skips blanks and comments, and takes one token from `rest`. */
struct slang_token slang_token_take(struct slice *rest);

/* Returns whether the token is that word or that character of punctuation. */
bool slang_token_is(struct slang_token token, const char *text);
