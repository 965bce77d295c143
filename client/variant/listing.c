#include "client/variant/listing.h"

#include "build_config.h"

void listing_encode(struct buf *out, const struct listing *listing)
{
    wire_put_text(out, BUILD_NAME);
    wire_put_text(out, listing->error);
    wire_put_strings(out, &listing->inputs);
    wire_put_number(out, listing->variants.count);
    for (size_t i = 0; i < listing->variants.count; i++) {
        const struct listed_variant *variant = &listing->variants.items[i];
        wire_put_text(out, variant->name);
        wire_put_text(out, variant->id);
        wire_put_strings(out, &variant->axes);
        wire_put_bytes(out, variant->spec);
    }
}

bool listing_decode(struct listing *listing, struct arena *arena, struct slice bytes)
{
    struct wire_reader reader = {.rest = bytes};
    wire_require(&reader, text_equal(wire_get_text(&reader), BUILD_NAME));
    *listing = (struct listing){.error = wire_get_optional_text(&reader)};
    listing->inputs = wire_get_strings(&reader, arena);
    for (size_t left = wire_get_count(&reader); left > 0; left--) {
        struct listed_variant variant = {.name = wire_get_text(&reader)};
        variant.id = wire_get_text(&reader);
        variant.axes = wire_get_strings(&reader, arena);
        variant.spec = wire_get_bytes(&reader);
        wire_require(&reader, variant.axes.count % 2 == 0);
        VEC_PUSH(arena, &listing->variants, variant);
    }
    return wire_finished(&reader);
}
