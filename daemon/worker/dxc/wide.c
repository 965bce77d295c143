#include "daemon/worker/dxc/wide.h"

#include "proto/base/utf8.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10, FIRST_PAIR = 0x10000 };
enum { SURROGATE_MASK = (1 << SURROGATE_BITS) - 1 };

const wchar_t *wide_from_utf8(struct arena *arena, struct slice text)
{
    wchar_t *wide = ARENA_NEW(arena, wchar_t, text.size + 1);
    for (size_t size = 0; text.size > 0;) {
        uint32_t code = utf8_take(&text);
        if (code > WCHAR_MAX) {
            wide[size++] = (wchar_t)(HIGH_SURROGATE + ((code - FIRST_PAIR) >> SURROGATE_BITS));
            code = LOW_SURROGATE + (code & SURROGATE_MASK);
        }
        wide[size++] = (wchar_t)code;
    }
    return wide;
}

static bool is_surrogate(wchar_t unit, uint32_t kind)
{
    return ((uint32_t)unit & ~(uint32_t)SURROGATE_MASK) == kind;
}

const char *wide_to_utf8(struct arena *arena, const wchar_t *text)
{
    struct buf bytes = {0};
    for (; *text != 0; text++) {
        uint32_t code = (uint32_t)*text;
        if (is_surrogate(text[0], HIGH_SURROGATE) && is_surrogate(text[1], LOW_SURROGATE))
            code = FIRST_PAIR + ((code & SURROGATE_MASK) << SURROGATE_BITS) +
                   ((uint32_t) * ++text & SURROGATE_MASK);
        utf8_put(&bytes, code);
    }
    return arena_take(arena, &bytes).data;
}
