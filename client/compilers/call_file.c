#include "client/compilers/call_file.h"

#include "client/compilers/compilers.h"
#include "proto/base/shell.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FILE_SIZE = 1 << 30, ESCAPE_SIZE = sizeof "%XX" - 1 };

void call_file_put_ending(struct buf *line, const struct compiler *compiler, const char *folder)
{
    buf_printf(line, " # %s in ", dialect_rules(compiler->dialect)->name);
    for (const char *at = folder; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at) || *at == '%' || text_equal(at, " "))
            buf_printf(line, "%%%02X", (unsigned)*at);
        else
            buf_putc(line, *at);
    }
}

int call_file_append(const char *path, const struct setup *setup, const struct strings *arguments)
{
    struct arena arena = {0};
    struct buf line = {0};
    buf_puts(&line, shell_join(&arena, arguments));
    call_file_put_ending(&line, setup->compiler, setup->working_folder);
    buf_putc(&line, '\n');
    const int error = file_append(path, arena_take(&arena, &line));
    arena_close(&arena);
    return error;
}

static const char *unescape(struct arena *arena, const char *text)
{
    struct buf plain = {0};
    while (*text != '\0') {
        uint64_t byte = (unsigned char)*text;
        const bool is_escape =
            *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]) &&
            text_to_number((const char[]){text[1], text[2], '\0'}, 16, UINT8_MAX, &byte);
        buf_putc(&plain, (char)byte);
        text += is_escape ? ESCAPE_SIZE : 1;
    }
    return arena_take(arena, &plain).data;
}

static void read_ending(struct recorded_call *call, struct arena *arena, const char *comment)
{
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        const char *folder =
            text_after(comment, arena_printf(arena, "# %s in ", dialect_rules(dialect)->name));
        if (folder != NULL) {
            call->compiler = compilers_for_dialect(dialect);
            /*
             * An editor may add blanks at the end of a line, so they are trimmed. A blank that ends
             * the folder's name was escaped when it was written.
             */
            call->folder = unescape(arena, arena_copy(arena, slice_trim(slice_of(folder))).data);
        }
    }
}

const char *call_file_read(struct recorded_calls *calls, struct arena *arena, const char *path)
{
    struct slice text;
    const int error =
        text_equal(path, "-")
            ? file_read_handle(arena, handle_stdin(), (struct stamp){0}, MAX_FILE_SIZE, &text)
            : file_read(arena, path, MAX_FILE_SIZE, &text);
    if (error != 0)
        return arena_printf(arena, "shaderd: cannot read %s: %s", path, strerror(error));
    struct shell_reader reader = {.rest = slice_without_bom(text)};
    while (reader.rest.size > 0) {
        struct recorded_call call = {.line = reader.lines_read + 1};
        const char *problem = shell_read_line(&reader, arena, &call.arguments);
        if (problem != NULL)
            return arena_printf(arena, "%s:%zu: %s", path, call.line, problem);
        read_ending(&call, arena, reader.comment);
        if (call.arguments.count > 0)
            VEC_PUSH(arena, calls, call);
    }
    return NULL;
}
