#include "client/sets/embed/embed_writer.h"

#include <ctype.h>
#include <string.h>

void embed_put(struct embed_writer *writer, const char *template)
{
    for (; *template != '\0'; template ++) {
        if (*template == '@')
            buf_puts(&writer->text, writer->embed->options->name);
        else if (*template == '^')
            buf_puts(&writer->text, writer->embed->macro_prefix);
        else if (*template == '$')
            buf_puts(&writer->text, writer->header_id);
        else if (*template == '~')
            buf_puts(&writer->text, writer->pack_id);
        else
            buf_putc(&writer->text, *template);
    }
}

const char *embed_expand(const struct embed_writer *writer, struct arena *arena,
                         const char *template)
{
    struct embed_writer other = *writer;
    other.text = (struct buf){0};
    embed_put(&other, template);
    return arena_take(arena, &other.text).data;
}

void embed_put_code(struct embed_writer *writer, const struct embedded *file)
{
    buf_printf(&writer->text, "%s%s", file->item.is_spirv ? "" : "(const uint32_t *)(const void *)",
               file->symbol);
}

void embed_put_string_literal(struct embed_writer *writer, const char *text)
{
    struct buf *out = &writer->text;
    buf_putc(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at < 0x80 && isprint(*at) && strchr("\"\\?", *at) == NULL)
            buf_putc(out, (char)*at);
        else
            buf_printf(out, "\\%03o", *at);
    }
    buf_putc(out, '"');
}
