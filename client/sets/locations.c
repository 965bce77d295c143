/*
 * These are the forms that are read:
 *
 *   FILE:LINE: error: TEXT            glslc
 *   FILE: error: TEXT                 glslc, for a whole file
 *   FILE:LINE:COLUMN: error: TEXT     DXC
 *   ERROR: FILE:LINE: TEXT            glslang
 *   FILE(LINE): error CODE: TEXT      Slang
 *   error[CODE]: TEXT                 newer Slang, followed by a line " --> FILE:LINE:COLUMN"
 *   FILE:LINE: TEXT                   shaderd, for a mistake in a manifest
 *   shaderd: FILE: TEXT               shaderd, for a module that is invalid or passed a limit
 */
#include "client/sets/locations.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *diagnostic_kind_name(enum diagnostic_kind kind)
{
    static const char *const names[] = {
        [DIAGNOSTIC_ERROR] = "error", [DIAGNOSTIC_WARNING] = "warning", [DIAGNOSTIC_NOTE] = "note"};
    return names[kind];
}

/*
 * If `*text` starts with a severity, an optional error code and a colon, skips them and sets
 * `kind`.
 */
static bool take_severity(const char **text, enum diagnostic_kind *kind)
{
    static const struct {
        const char *word;
        enum diagnostic_kind kind;
    } severities[] = {
        {"error", DIAGNOSTIC_ERROR},
        {"fatal error", DIAGNOSTIC_ERROR},
        {"internal error", DIAGNOSTIC_ERROR},
        {"warning", DIAGNOSTIC_WARNING},
        {"note", DIAGNOSTIC_NOTE},
    };
    for (size_t i = 0; i < COUNT_OF(severities); i++) {
        if (!text_starts_any_case(*text, severities[i].word))
            continue;
        const char *rest = *text + strlen(severities[i].word);
        if (rest[0] == ' ' || rest[0] == '[')
            rest += strspn(rest, " [E0123456789]");
        if (rest[0] != ':' || (rest[1] != ' ' && rest[1] != '\0'))
            continue;
        *text = rest + 1 + strspn(rest + 1, " ");
        *kind = severities[i].kind;
        return true;
    }
    return false;
}

static uint32_t take_number(const char **text)
{
    char *end = NULL;
    const unsigned long number = strtoul(*text, &end, 10);
    *text = end;
    return (uint32_t)MIN_OF(number, (unsigned long)INT32_MAX);
}

/* Reads ":LINE", ":LINE:COLUMN", "(LINE)" or "(LINE, COLUMN)". Returns what follows, or null. */
static const char *take_position(const char *at, struct location *location)
{
    const bool is_bracketed = at[0] == '(';
    if ((at[0] != ':' && !is_bracketed) || !isdigit((unsigned char)at[1]))
        return NULL;
    at++;
    const uint32_t line = take_number(&at);
    uint32_t column = 0;
    if (is_bracketed ? at[0] == ',' : at[0] == ':' && isdigit((unsigned char)at[1])) {
        at++;
        column = take_number(&at);
    }
    if (is_bracketed && *at++ != ')')
        return NULL;
    if (at[0] != '\0' && (at[0] != ':' || (at[1] != ' ' && at[1] != '\0')))
        return NULL;
    location->line = line;
    location->column = column;
    return at + (at[0] != '\0');
}

/* If `*text` starts with a file's name, with or without a position, moves past both. */
static bool take_place(struct arena *arena, const char **text, struct location *location)
{
    for (const char *at = *text; *at != '\0'; at++) {
        const char *rest = at > *text ? take_position(at, location) : NULL;
        const bool is_plain_colon = rest == NULL && text_after(at, ": ") != NULL;
        if (rest == NULL && !is_plain_colon)
            continue;
        const char *file = arena_copy(arena, (struct slice){*text, (size_t)(at - *text)}).data;
        /*
         * Without a line number, the text before the colon is a file name only if that file exists.
         */
        if (is_plain_colon && stamp_kind(stamp_of_path(file)) != FILE_REGULAR)
            return false;
        rest = is_plain_colon ? at + 1 : rest;
        location->file = file;
        *text = rest + strspn(rest, " ");
        return true;
    }
    return false;
}

/*
 * `heading` keeps the last message that had a severity but no location. Newer Slang gives that
 * location on a later line, after "-->".
 */
static void read_line(struct locations *locations, struct arena *arena, const char *line,
                      struct location *heading, enum diagnostic_kind kind)
{
    const char *arrow = text_after(line + strspn(line, " "), "--> ");
    if (arrow != NULL && heading->text.size > 0 && take_place(arena, &arrow, heading)) {
        VEC_PUSH(arena, locations, *heading);
        *heading = (struct location){0};
    }
    if (isspace((unsigned char)line[0]) || text_after(line, "In file included from ") != NULL)
        return;
    struct location location = {.kind = kind};
    const char *rest = text_after(line, "shaderd: ") != NULL ? line + strlen("shaderd: ") : line;
    const bool starts_with_severity = take_severity(&rest, &location.kind);
    const bool has_place = take_place(arena, &rest, &location);
    if (has_place && !starts_with_severity)
        take_severity(&rest, &location.kind);
    location.text = slice_trim(slice_of(rest));
    if (has_place)
        VEC_PUSH(arena, locations, location);
    else if (starts_with_severity)
        *heading = location;
}

struct locations locations_find(struct arena *arena, struct slice text, enum diagnostic_kind kind)
{
    struct locations locations = {0};
    struct location heading = {0};
    for (struct slice line; slice_split(&text, '\n', &line);) {
        line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
        read_line(&locations, arena, arena_copy(arena, line).data, &heading, kind);
    }
    return locations;
}

struct location locations_first_of(const struct locations *locations, enum diagnostic_kind kind)
{
    struct location best = {.kind = kind};
    for (size_t i = 0; i < locations->count && best.line == 0; i++) {
        const struct location *location = &locations->items[i];
        if (location->kind == kind && (best.file == NULL || location->line > 0))
            best = *location;
    }
    return best;
}
