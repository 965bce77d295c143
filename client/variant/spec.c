#include "client/variant/spec.h"

#include "client/compilers/compilers.h"

static void encode_flags(struct buf *out, const struct compile_flags *flags)
{
    wire_put_number(out, flags->compiler->dialect);
    wire_put_number(out, flags->others.count);
    for (size_t i = 0; i < flags->others.count; i++) {
        wire_put_number(out, flags->others.items[i].kind);
        wire_put_strings(out, &flags->others.items[i].words);
    }
    wire_put_strings(out, &flags->defines);
    wire_put_strings(out, &flags->include_dirs);
}

static struct compile_flags decode_flags(struct wire_reader *reader, struct arena *arena)
{
    struct compile_flags flags = {
        .compiler = compilers_for_dialect((enum dialect)wire_get_number(reader, DIALECT_COUNT - 1)),
    };
    for (size_t left = wire_get_count(reader); left > 0; left--) {
        const enum flag_kind kind = (enum flag_kind)wire_get_number(reader, UINT8_MAX);
        VEC_PUSH(arena, &flags.others, (struct flag){kind, wire_get_strings(reader, arena)});
    }
    flags.defines = wire_get_strings(reader, arena);
    flags.include_dirs = wire_get_strings(reader, arena);
    return flags;
}

void variant_spec_encode(struct buf *out, const struct variant_spec *spec)
{
    wire_put_text(out, spec->name);
    wire_put_text(out, spec->source);
    encode_flags(out, &spec->flags);
    wire_put_strings(out, &spec->typed_defines);
    wire_put_number(out, spec->validates);
    wire_put_number(out, spec->allows_unoptimized);
    wire_put_number(out, spec->steps.count);
    for (size_t i = 0; i < spec->steps.count; i++) {
        encode_flags(out, &spec->steps.items[i].flags);
        wire_put_text(out, spec->steps.items[i].output);
    }
}

struct variant_spec variant_spec_decode(struct wire_reader *reader, struct arena *arena)
{
    struct variant_spec spec = {.name = wire_get_optional_text(reader)};
    spec.source = wire_get_text(reader);
    spec.flags = decode_flags(reader, arena);
    spec.typed_defines = wire_get_strings(reader, arena);
    spec.validates = wire_get_flag(reader);
    spec.allows_unoptimized = wire_get_flag(reader);
    for (size_t left = wire_get_count(reader); left > 0; left--) {
        const struct compile_flags flags = decode_flags(reader, arena);
        VEC_PUSH(arena, &spec.steps, (struct step_spec){flags, wire_get_optional_text(reader)});
    }
    return spec;
}
