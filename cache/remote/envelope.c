#include "cache/remote/envelope.h"

#include "proto/wire.h"

#include <string.h>

enum { FORMAT = 1 };

struct header {
    char magic[7];
    unsigned char format;
    struct sha256 key;
    struct sha256 checksum;
};

static const struct header blank = {.magic = {'s', 'h', 'a', 'd', 'e', 'r', 'd'}, .format = FORMAT};

struct slice envelope_encode(struct arena *arena, const struct sha256 *key,
                             const struct entry *entry)
{
    struct compressor compressor = {0};
    struct header header = blank;
    struct buf envelope = {0};
    buf_append(&envelope, SLICE_OVER(header));
    wire_put_bytes(&envelope, entry->record);
    wire_put_bytes(&envelope, entry_pack_module(entry, &compressor, arena));
    compressor_close(&compressor);

    header.key = *key;
    header.checksum = sha256_of(slice_after(buf_slice(&envelope), sizeof header));
    memcpy(envelope.data, &header, sizeof header);
    return arena_take(arena, &envelope);
}

enum envelope_status envelope_decode(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, struct entry *entry)
{
    struct header header;
    if (envelope.size < sizeof header || !slice_starts_with(envelope, SLICE_OVER(blank.magic)))
        return ENVELOPE_DAMAGED;
    memcpy(&header, envelope.data, sizeof header);
    if (header.format != FORMAT)
        return header.format > FORMAT ? ENVELOPE_NEWER : ENVELOPE_DAMAGED;

    struct wire_reader body = {.rest = slice_after(envelope, sizeof header)};
    const struct sha256 checksum = sha256_of(body.rest);
    if (!slice_equal(SLICE_OVER(checksum), SLICE_OVER(header.checksum)))
        return ENVELOPE_DAMAGED;
    if (!slice_equal(SLICE_OVER(*key), SLICE_OVER(header.key)))
        return ENVELOPE_OTHER_KEY;

    *entry = (struct entry){.record = arena_copy(arena, wire_get_bytes(&body))};
    entry->packed_module = arena_copy(arena, wire_get_bytes(&body));
    struct compressor compressor = {0};
    const bool is_valid =
        compressor_decompress(&compressor, arena, entry->packed_module, &entry->module);
    compressor_close(&compressor);
    return is_valid && wire_finished(&body) ? ENVELOPE_VALID : ENVELOPE_DAMAGED;
}
