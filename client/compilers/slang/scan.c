#include "client/compilers/slang/scan.h"

#include "client/compilers/slang/tokens.h"
#include "proto/base/mem.h"
#include "proto/limits.h"

#include <string.h>

static const struct {
    const char *word;
    enum slang_reference_kind kind;
} keywords[SLANG_KEYWORD_COUNT] = {
    {"import", SLANG_IMPORT},
    {"__import", SLANG_IMPORT},
    {"__include", SLANG_MODULE_PART},
    {"implementing", SLANG_MODULE_PART},
    {.word = "__FILE__"},
};

/* The index of __FILE__ in `keywords`. Each keyword before it is followed by a module's name. */
enum { FILE_MACRO = SLANG_KEYWORD_COUNT - 1 };

struct scanner {
    struct arena *arena;
    struct slice rest;
    struct slang_scan scan;
    bool is_in_define;
};

static void add_reference(struct scanner *scanner, enum slang_reference_kind kind, const char *name)
{
    if (name == NULL || strlen(name) > LIMIT_PATH_SIZE)
        scanner->scan.common.is_doubtful = true;
    else
        VEC_PUSH(scanner->arena, &scanner->scan.references, (struct slang_reference){kind, name});
}

static struct slang_token take_across_lines(struct slice *rest)
{
    struct slang_token token = slang_token_take(rest);
    while (token.kind == SLANG_TOKEN_NEWLINE)
        token = slang_token_take(rest);
    return token;
}

typedef struct slang_token take_fn(struct slice *rest);

/* Reads "name" or a.b.c, and sets `next` to the token after it. Returns null for anything else. */
static const char *read_module_name(struct arena *arena, struct slice rest, take_fn *take,
                                    struct slang_token *next)
{
    struct slang_token token = take(&rest);
    if (token.kind == SLANG_TOKEN_STRING) {
        *next = take(&rest);
        return arena_copy(arena, token.text).data;
    }
    struct buf name = {0};
    for (; token.kind == SLANG_TOKEN_WORD && name.size <= LIMIT_PATH_SIZE; token = take(&rest)) {
        buf_append(&name, token.text);
        *next = take(&rest);
        if (!slang_token_is(*next, "."))
            return arena_take(arena, &name).data;
        buf_putc(&name, '/');
    }
    buf_close(&name);
    return NULL;
}

/*
 * Reads the module's name after a keyword such as `import`. Within a #define, the scan becomes
 * doubtful, because the name may be a parameter, and the macro may be used in another folder.
 */
static void read_declaration(struct scanner *scanner, enum slang_reference_kind kind)
{
    struct slang_token next = {0};
    const char *name = read_module_name(scanner->arena, scanner->rest, take_across_lines, &next);
    add_reference(scanner, kind, name);
    scanner->scan.common.is_doubtful |= scanner->is_in_define || !slang_token_is(next, ";");
}

static void note_pieces(struct slang_pieces *pieces, struct slice word)
{
    for (size_t k = 0; k < SLANG_KEYWORD_COUNT; k++) {
        const char *keyword = keywords[k].word;
        for (const char *at = keyword; (at = strchr(at, word.data[0])) != NULL; at++) {
            const size_t start = (size_t)(at - keyword);
            if (strncmp(at, word.data, word.size) == 0 && word.size < strlen(keyword))
                pieces->ends[k][start] |= (uint16_t)(1U << (start + word.size));
        }
    }
}

static void read_word(struct scanner *scanner, struct slice word)
{
    if (word.size > SLANG_MAX_KEYWORD_SIZE)
        return;
    note_pieces(&scanner->scan.pieces, word);
    if (word.data[0] != 'i' && word.data[0] != '_')
        return;
    scanner->scan.common.reads_own_name |= slice_equal(word, slice_of(keywords[FILE_MACRO].word));
    for (size_t k = 0; k < FILE_MACRO; k++) {
        if (slice_equal(word, slice_of(keywords[k].word)))
            read_declaration(scanner, keywords[k].kind);
    }
}

/* The compiler joins the tokens between the angle brackets, and so drops blanks and comments. */
static const char *read_angled_name(struct arena *arena, struct slice rest)
{
    struct buf name = {0};
    for (;;) {
        const struct slang_token token = slang_token_take(&rest);
        if (slang_token_is(token, ">"))
            return arena_take(arena, &name).data;
        if ((token.kind != SLANG_TOKEN_WORD && token.kind != SLANG_TOKEN_OTHER) ||
            name.size > LIMIT_PATH_SIZE) {
            buf_close(&name);
            return NULL;
        }
        buf_append(&name, token.text);
    }
}

static void read_include(struct scanner *scanner, struct slice rest)
{
    const struct slang_token token = slang_token_take(&rest);
    if (slang_token_is(token, "<"))
        add_reference(scanner, SLANG_ANGLED_INCLUDE, read_angled_name(scanner->arena, rest));
    else
        add_reference(scanner, SLANG_QUOTED_INCLUDE,
                      token.kind == SLANG_TOKEN_STRING ? arena_copy(scanner->arena, token.text).data
                                                       : NULL);
}

static void read_define(struct scanner *scanner, struct slice rest)
{
    const struct slang_token name = slang_token_take(&rest);
    struct slang_token next = {0};
    const char *module = read_module_name(scanner->arena, rest, slang_token_take, &next);
    const bool is_whole_body = next.kind == SLANG_TOKEN_NEWLINE || next.kind == SLANG_TOKEN_END;
    VEC_PUSH(scanner->arena, &scanner->scan.macros,
             (struct slang_macro){arena_copy(scanner->arena, name.text).data,
                                  is_whole_body ? module : NULL});
    scanner->is_in_define = true;
}

/* Reads the directive after a "#", without advancing `scanner->rest`. */
static void read_directive(struct scanner *scanner)
{
    struct slice rest = scanner->rest;
    const struct slang_token token = slang_token_take(&rest);
    if (slang_token_is(token, "#"))
        scanner->scan.pastes_tokens = true;
    else if (slang_token_is(token, "include"))
        read_include(scanner, rest);
    else if (slang_token_is(token, "define"))
        read_define(scanner, rest);
    else if (slang_token_is(token, "line"))
        scanner->scan.has_line_directive = true;
}

/* Slang has no macros for the date or time, but it passes some strings on to compilers that do. */
static bool reads_clock(struct slice text)
{
    return slice_contains(text, SLICE("__DATE__")) || slice_contains(text, SLICE("__TIME"));
}

struct slang_scan slang_scan_text(struct arena *arena, struct slice text)
{
    struct scanner scanner = {.arena = arena,
                              .rest = slang_tokens_prepare(arena, slice_without_bom(text))};
    scanner.scan.common.reads_clock = reads_clock(scanner.rest);
    /* The compiler also reads UTF-16 and UTF-32, whose ASCII characters hold zero bytes. */
    scanner.scan.common.is_doubtful = text.size > 0 && memchr(text.data, '\0', text.size) != NULL;
    for (struct slang_token token;
         (token = slang_token_take(&scanner.rest)).kind != SLANG_TOKEN_END;) {
        if (token.kind == SLANG_TOKEN_WORD)
            read_word(&scanner, token.text);
        else if (token.kind == SLANG_TOKEN_NEWLINE)
            scanner.is_in_define = false;
        else if (slang_token_is(token, "#"))
            read_directive(&scanner);
    }
    return scanner.scan;
}

void slang_pieces_merge(struct slang_pieces *all, const struct slang_pieces *more)
{
    for (size_t k = 0; k < SLANG_KEYWORD_COUNT; k++) {
        for (size_t i = 0; i < SLANG_MAX_KEYWORD_SIZE; i++)
            all->ends[k][i] |= more->ends[k][i];
    }
}

static bool make_keyword(const struct slang_pieces *pieces, size_t keyword)
{
    const size_t size = strlen(keywords[keyword].word);
    unsigned reached = 1; /* bit I says that pieces can make the first I characters */
    for (size_t i = 0; i < size; i++) {
        if ((reached >> i & 1U) != 0)
            reached |= pieces->ends[keyword][i];
    }
    return (reached >> size & 1U) != 0;
}

bool slang_pieces_make_reference(const struct slang_pieces *pieces)
{
    bool can_make = false;
    for (size_t k = 0; k < FILE_MACRO; k++)
        can_make |= make_keyword(pieces, k);
    return can_make;
}

bool slang_pieces_make_file_macro(const struct slang_pieces *pieces)
{
    return make_keyword(pieces, FILE_MACRO);
}
