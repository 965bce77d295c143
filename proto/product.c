#include "proto/product.h"

#include "proto/spirv.h"

/* Where a DirectX container and a RIFF file state their own sizes, as indexes of 32-bit words. */
enum { DXIL_SIZE_WORD = 6, RIFF_SIZE_WORD = 1, RIFF_HEADER_SIZE = 8 };

bool product_holds_module(enum product product)
{
    return product == PRODUCT_MODULE || product == PRODUCT_ASSEMBLED || product == PRODUCT_HEX ||
           product == PRODUCT_UNLINKED;
}

static bool hex_is_whole(struct slice text)
{
    struct arena arena = {0};
    const bool is_whole = spirv_is_complete(spirv_from_hex(&arena, text));
    arena_close(&arena);
    return is_whole;
}

/* The last chunk of a RIFF file may be followed by one byte of padding. */
static bool riff_is_whole(struct slice bytes)
{
    const uint64_t size = (uint64_t)spirv_word(bytes, RIFF_SIZE_WORD) + RIFF_HEADER_SIZE;
    return slice_starts_with(bytes, SLICE("RIFF")) && bytes.size >= size && bytes.size <= size + 1;
}

static bool single_is_whole(enum product product, struct slice bytes)
{
    switch (product) {
    case PRODUCT_NONE:
        return bytes.size == 0;
    case PRODUCT_MODULE:
        return spirv_is_complete(bytes);
    case PRODUCT_UNLINKED:
        return spirv_is_library(bytes) || spirv_is_complete(bytes);
    case PRODUCT_ASSEMBLED:
        return spirv_is_well_formed(bytes);
    case PRODUCT_DISASSEMBLY:
        return slice_contains(bytes, SLICE("OpFunctionEnd\n"));
    case PRODUCT_PREPROCESSED:
        return true;
    case PRODUCT_HEX:
        return hex_is_whole(bytes);
    case PRODUCT_TEXT:
        return slice_trim(bytes).size > 0;
    case PRODUCT_DXIL:
        return slice_starts_with(bytes, SLICE("DXBC")) &&
               spirv_word(bytes, DXIL_SIZE_WORD) == bytes.size;
    case PRODUCT_RIFF:
        return riff_is_whole(bytes);
    case PRODUCT_BINARY:
        return bytes.size > 0;
    case PRODUCT_SEVERAL:
    case PRODUCT_COUNT:
        break;
    }
    return false;
}

bool product_is_whole(enum product product, struct slice bytes)
{
    if (product != PRODUCT_SEVERAL)
        return single_is_whole(product, bytes);
    struct wire_reader reader = {.rest = bytes};
    do {
        const struct packed_output output = product_unpack(&reader);
        wire_require(&reader, output.product != PRODUCT_NONE &&
                                  single_is_whole(output.product, output.bytes));
    } while (reader.rest.size > 0 && !reader.failed);
    return wire_finished(&reader);
}

void product_pack(struct buf *out, struct packed_output output)
{
    wire_put_number(out, output.product);
    wire_put_bytes(out, output.bytes);
}

struct packed_output product_unpack(struct wire_reader *reader)
{
    const enum product product = (enum product)wire_get_number(reader, PRODUCT_COUNT - 1);
    return (struct packed_output){product, wire_get_bytes(reader)};
}
