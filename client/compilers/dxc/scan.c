#include "client/compilers/dxc/scan.h"

#include "client/includes/lexer.h"
#include "proto/base/path.h"
#include "proto/base/table.h"

#include <string.h>

struct scanner {
    struct arena *arena;
    struct slice text;
    struct lexer lexer;
    struct buf name;
    struct table seen;
    struct scan scan;
};

/*
 * Dropping the zero bytes of UTF-16 or UTF-32 leaves every ASCII word readable. It garbles other
 * characters, so the scan of such a text is doubtful.
 */
static struct slice readable_text(struct arena *arena, struct slice text, bool *is_wide)
{
    *is_wide = slice_contains(text, SLICE("\0"));
    return lexer_join_lines(arena,
                            *is_wide ? arena_replace(arena, text, SLICE("\0"), SLICE("")) : text);
}

static struct slice without_last_blanks(struct slice text)
{
    while (text.size > 0 && lexer_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Removes `ending` from the end of `text`, if it is there. */
static bool take_ending(struct slice *text, const char *ending)
{
    const size_t size = strlen(ending);
    if (text->size < size || !slice_equal(slice_after(*text, text->size - size), slice_of(ending)))
        return false;
    text->size -= size;
    return true;
}

/*
 * Returns whether `text` may end with something that DXC treats as a blank: a comment, a byte order
 * mark or a Unicode space.
 */
static bool may_end_with_space(struct slice text)
{
    return take_ending(&text, "*/") ||
           (text.size > 0 && (unsigned char)text.data[text.size - 1] > '~');
}

/*
 * Returns whether the word after `before` could be a directive's name, such as "include". `before`
 * is all the text up to that word.
 */
static bool may_start_directive(struct slice before)
{
    before = without_last_blanks(before);
    if (may_end_with_space(before))
        return true;
    if (!take_ending(&before, "#") && !take_ending(&before, "%:") && !take_ending(&before, "?\?="))
        return false;
    before = without_last_blanks(before);
    return before.size == 0 || may_end_with_space(before) || take_ending(&before, "\n") ||
           take_ending(&before, "\r");
}

/* Moves `rest` and the lexer past the next directive of that name. */
static bool find_directive(struct scanner *scanner, struct slice *rest, const char *name)
{
    while (lexer_find_word(rest, name)) {
        const size_t start = (size_t)(rest->data - scanner->text.data) - strlen(name);
        scanner->lexer.rest = *rest;
        if (may_start_directive((struct slice){scanner->text.data, start}))
            return true;
    }
    return false;
}

/*
 * Reads a file name at the lexer's position, and adds it to the scan. `kind` gives the directive's
 * other fields. Returns false if no name is there.
 */
static bool add_name(struct scanner *scanner, struct directive kind)
{
    if (!lexer_read_name(&scanner->lexer, &scanner->name))
        return false;
    const struct slice name = slice_after(buf_slice(&scanner->name), 1);
    /* DXC sometimes treats a leading backslash as the root folder, and sometimes ignores it. */
    scanner->scan.is_doubtful |= !kind.is_guess && slice_starts_with(name, SLICE("\\"));
    kind.name = arena_replace(scanner->arena, name, SLICE("\\"), SLICE("/")).data;
    kind.is_angled = scanner->name.data[0] == '<';
    if (kind.is_guess && (path_extension(kind.name)[0] == '\0' || strchr(kind.name, '(') != NULL))
        return true;
    buf_printf(&scanner->name, "%d%d", kind.is_test, kind.is_guess);
    if (kind.name[0] != '\0' && table_add(&scanner->seen, buf_slice(&scanner->name)))
        VEC_PUSH(scanner->arena, &scanner->scan.directives, kind);
    return true;
}

static void scan_includes_and_tests(struct scanner *scanner)
{
    struct slice rest = scanner->text;
    while (find_directive(scanner, &rest, "include")) {
        if (!add_name(scanner, (struct directive){0}))
            scanner->scan.is_doubtful = true;
    }
    for (rest = scanner->text; lexer_find_word(&rest, "__has_include");) {
        scanner->lexer.rest = rest;
        if (!lexer_read_word(&scanner->lexer, "(") ||
            !add_name(scanner, (struct directive){.is_test = true}))
            scanner->scan.is_doubtful = true;
    }
}

static void scan_macro_values(struct scanner *scanner)
{
    struct lexer *lexer = &scanner->lexer;
    for (struct slice rest = scanner->text; find_directive(scanner, &rest, "define");) {
        lexer_peek(lexer, LEXER_WITHIN_LINE);
        while (lexer_is_in_word(lexer_next(lexer)))
            continue;
        add_name(scanner, (struct directive){.is_guess = true});
    }
}

static bool has_word(struct slice text, const char *word)
{
    return lexer_find_word(&text, word);
}

struct scan dxc_scan(struct arena *arena, struct slice text)
{
    struct scanner scanner = {.arena = arena};
    struct scan *scan = &scanner.scan;
    scanner.text = text = readable_text(arena, text, &scan->is_doubtful);
    scanner.lexer = lexer_over(text);
    scan_includes_and_tests(&scanner);
    scan_macro_values(&scanner);
    scan->is_doubtful |= has_word(text, "__has_include_next") || lexer_is_exhausted(&scanner.lexer);
    scan->reads_clock =
        has_word(text, "__DATE__") || has_word(text, "__TIME__") || has_word(text, "__TIMESTAMP__");
    scan->reads_own_name = has_word(text, "__FILE__") || has_word(text, "__BASE_FILE__");
    buf_close(&scanner.name);
    table_close(&scanner.seen);
    return *scan;
}

/*
 * Returns whether the directive after a '#' may be a #line that names a file. The word "line" may
 * be left out of such a directive.
 */
static bool may_name_file(struct lexer *lexer)
{
    int character = lexer_peek(lexer, LEXER_WITHIN_LINE);
    if (character == 'l' ? !lexer_read_word(lexer, "line") : character < '0' || character > '9')
        return false;
    while ((character = lexer_peek(lexer, LEXER_WITHIN_LINE)) >= '0' && character <= '9')
        lexer_next(lexer);
    return character != '\n' && character != LEXER_END;
}

bool dxc_scan_finds_line_name(struct slice text)
{
    struct arena arena = {0};
    bool is_wide = false;
    text = readable_text(&arena, text, &is_wide);
    struct lexer lexer = lexer_over(text);
    bool is_found = false;
    struct slice rest = text;
    for (const char *sign; !is_found && (sign = slice_find(rest, SLICE("#"))) != NULL;) {
        lexer.rest = rest = slice_after(rest, (size_t)(sign - rest.data) + 1);
        is_found =
            may_start_directive((struct slice){text.data, (size_t)(rest.data - text.data)}) &&
            may_name_file(&lexer);
    }
    arena_close(&arena);
    return is_found || lexer_is_exhausted(&lexer);
}
