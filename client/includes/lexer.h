/*
 * Reads source text as a C preprocessor does, for the scans of all languages. A scan starts to read
 * at every place where a directive could stand, even within a comment or a string. It therefore
 * finds a superset of the directives, even if it disagrees with the compiler about where a comment
 * or a string ends.
 */
#pragma once

#include "proto/base/arena.h"

enum { LEXER_END = -1 };

struct lexer {
    struct slice rest; /* a scan may set this, to read from another place of the same text */
    /*
     * A scan may read the same text from many starting places, so this limit keeps its time linear.
     */
    size_t steps_left;
};

enum lexer_span { LEXER_WITHIN_LINE, LEXER_ACROSS_LINES };

struct lexer lexer_over(struct slice text);

/* Returns whether the lexer has reached its limit of steps, so that the scan may be incomplete. */
bool lexer_is_exhausted(const struct lexer *lexer);

/* Removes and returns one character. Continued lines are joined, and a CR is returned as '\n'. */
int lexer_next(struct lexer *lexer);

/* Skips blanks and comments, and returns the next character without removing it. */
int lexer_peek(struct lexer *lexer, enum lexer_span span);

/*
 * Skips blanks and comments within the line, and returns whether `word` comes next. It does not
 * check what follows the word.
 */
bool lexer_read_word(struct lexer *lexer, const char *word);

/* Reads "x" or <x> as the next token of the line. `name` gets the opening delimiter and x. */
bool lexer_read_name(struct lexer *lexer, struct buf *name);

bool lexer_is_blank(int character);
bool lexer_is_in_word(int character);

/*
 * Returns `text` with its continued lines joined. A backslash continues a line even if blanks
 * follow it. The result borrows `text` if there is no backslash.
 */
struct slice lexer_join_lines(struct arena *arena, struct slice text);

/*
 * Finds the next place where `word` is a whole identifier, and moves `rest` past it. The text must
 * come from lexer_join_lines(), and `rest` must not start within an identifier.
 */
bool lexer_find_word(struct slice *rest, const char *word);
