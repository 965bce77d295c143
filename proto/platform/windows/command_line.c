#include "proto/platform/windows/command_line.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/self.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static bool is_batch_file(const char *path)
{
    return text_equal_any_case(path_extension(path), "bat") ||
           text_equal_any_case(path_extension(path), "cmd");
}

/*
 * Appends `word`, quoted if need be. Backslashes act as escapes only in a run that ends at a quote.
 */
static void put_quoted(struct buf *line, const char *word, bool is_for_cmd)
{
    const char *special = is_for_cmd ? " \t\"&|<>^()[]{}%!,;=+~`'" : " \t\n\v\"";
    if (word[0] != '\0' && strpbrk(word, special) == NULL) {
        buf_puts(line, word);
        return;
    }
    buf_putc(line, '"');
    for (size_t backslashes = 0;; backslashes = *word++ == '\\' ? backslashes + 1 : 0) {
        for (size_t i = 0; i < backslashes && (*word == '"' || *word == '\0'); i++)
            buf_putc(line, '\\');
        if (*word == '\0')
            break;
        /*
         * cmd.exe has no backslash escapes, so a quote is doubled for it. It also expands %NAME%
         * even within quotes, so an expansion that gives no text is inserted at each % to prevent
         * that.
         */
        if (*word == '"')
            buf_putc(line, is_for_cmd ? '"' : '\\');
        else if (*word == '%' && is_for_cmd)
            buf_puts(line, "%%cd:~,");
        buf_putc(line, *word);
    }
    buf_putc(line, '"');
}

wchar_t *command_line_join(struct arena *arena, const struct strings *arguments)
{
    const bool is_for_cmd = is_batch_file(arguments->items[0]);
    struct buf line = {0};
    buf_puts(&line, is_for_cmd ? "cmd.exe /e:on /v:off /d /s /c \"" : "");
    put_quoted(&line, win32_narrow(arena, win32_path(arena, arguments->items[0])), is_for_cmd);
    for (size_t i = 1; i < arguments->count; i++) {
        buf_putc(&line, ' ');
        put_quoted(&line, arguments->items[i], is_for_cmd);
    }
    buf_puts(&line, is_for_cmd ? "\"" : "");
    const char *text = arena_take(arena, &line).data;
    return is_for_cmd && strpbrk(text, "\r\n") != NULL ? NULL : win32_wide(arena, text);
}

wchar_t *command_line_program(struct arena *arena, const struct strings *arguments)
{
    if (!is_batch_file(arguments->items[0]))
        return win32_path(arena, arguments->items[0]);
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    return win32_wide(arena, arena_printf(arena, "%s\\cmd.exe", win32_narrow(arena, folder)));
}

/*
 * Compares the names of two NAME=VALUE entries. A name may begin with "=", because cmd.exe keeps
 * each drive's working folder in such a variable.
 */
static int compare_names(const void *a, const void *b)
{
    const wchar_t *first = *(const wchar_t *const *)a;
    const wchar_t *second = *(const wchar_t *const *)b;
    return CompareStringOrdinal(first, (int)wcscspn(first + 1, L"=") + 1, second,
                                (int)wcscspn(second + 1, L"=") + 1, TRUE) -
           CSTR_EQUAL;
}

wchar_t *command_line_environment(struct arena *arena, const struct strings *overrides)
{
    struct strings all = {0};
    const struct strings ours = self_environment(arena);
    strings_extend(arena, &all, overrides);
    strings_extend(arena, &all, &ours);
    VEC(const wchar_t *) entries = {0};
    for (size_t i = 0; i < all.count; i++) {
        const wchar_t *entry = win32_wide(arena, all.items[i]);
        bool is_overridden = false;
        for (size_t j = 0; i >= overrides->count && j < overrides->count; j++)
            is_overridden |= compare_names(&entry, &entries.items[j]) == 0;
        if (!is_overridden)
            VEC_PUSH(arena, &entries, entry);
    }
    qsort(entries.items, entries.count, sizeof *entries.items, compare_names);

    struct buf block = {0};
    for (size_t i = 0; i < entries.count; i++)
        buf_append(&block, (struct slice){(const char *)entries.items[i],
                                          (wcslen(entries.items[i]) + 1) * sizeof(wchar_t)});
    buf_append(&block, SLICE("\0\0\0\0"));
    return mem_unconst(arena_take(arena, &block).data);
}
