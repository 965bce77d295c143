#include "client/build/outputs/embed_writer.h"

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
            buf_puts(&writer->text, writer->id);
        else
            buf_putc(&writer->text, *template);
    }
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
