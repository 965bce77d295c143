#include "proto/base/utf8.h"

uint32_t utf8_take(struct slice *text)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->data;
    if (bytes[0] < 0x80) {
        *text = slice_after(*text, 1);
        return bytes[0];
    }
    const size_t size = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    bool is_valid = bytes[0] >= 0xc0 && bytes[0] < 0xf8 && size <= text->size;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size && is_valid; i++) {
        is_valid = (bytes[i] & 0xc0) == 0x80;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    is_valid = is_valid && code >= smallest[size] && code < UTF8_INVALID && !is_surrogate;
    *text = slice_after(*text, is_valid ? size : 1);
    return is_valid ? code : UTF8_INVALID + (uint32_t)bytes[0];
}

void utf8_put(struct buf *out, uint32_t code)
{
    static const unsigned char first_marks[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following = 0U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(out, (char)(first_marks[following] | code >> 6 * following));
    while (following-- > 0)
        buf_putc(out, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

struct slice utf8_prefix(struct slice text, size_t limit)
{
    size_t size = 0;
    for (struct slice rest = text; rest.size > 0;) {
        utf8_take(&rest);
        if (text.size - rest.size > limit)
            break;
        size = text.size - rest.size;
    }
    return (struct slice){text.data, size};
}

bool utf8_is_valid(struct slice text)
{
    while (text.size > 0) {
        if (utf8_take(&text) >= UTF8_INVALID)
            return false;
    }
    return true;
}
