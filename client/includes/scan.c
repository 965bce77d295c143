#include "client/includes/scan.h"

#include "client/includes/lexer.h"
#include "proto/base/table.h"

#include <string.h>

struct scan scan_includes(struct arena *arena, struct slice text)
{
    struct scan scan = {0};
    struct table seen = {0};
    struct buf name = {0};
    struct lexer lexer = lexer_over(text);
    for (const char *hash; text.size > 0 && (hash = memchr(text.data, '#', text.size)) != NULL;) {
        text = slice_after(text, (size_t)(hash - text.data) + 1);
        lexer.rest = text;
        if (!lexer_read_word(&lexer, "include"))
            continue;
        if (!lexer_read_name(&lexer, &name))
            scan.is_doubtful = true;
        else if (name.size > 1 && table_add(&seen, buf_slice(&name)))
            VEC_PUSH(
                arena, &scan.directives,
                (struct directive){.name = arena_copy(arena, slice_after(buf_slice(&name), 1)).data,
                                   .is_angled = name.data[0] == '<'});
    }
    scan.is_doubtful |= lexer_is_exhausted(&lexer);
    buf_close(&name);
    table_close(&seen);
    return scan;
}
