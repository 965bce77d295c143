#include "client/build/outputs/embed.h"

#include "client/build/manifest/names.h"
#include "client/build/outputs/strip.h"
#include "proto/base/mem.h"
#include "proto/spirv.h"

#include <ctype.h>
#include <string.h>
#include <zstd.h>

/* On SPIR-V, level 9 takes five times as long and saves only 4% more. */
enum { COMPRESSION_LEVEL = 1 };

#define NAME_FIELD "{name}"

static const char *identifier(struct arena *arena, const char *text, bool is_macro)
{
    struct buf name = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        const int character = *at < 0x80 && isalnum(*at) ? *at : '_';
        buf_putc(&name, (char)(is_macro ? toupper(character) : character));
    }
    return arena_take(arena, &name).data;
}

/* `template` has the field, as embed_check_options() made sure. */
static const char *fill(struct arena *arena, const char *template, const char *name)
{
    const char *field = strstr(template, NAME_FIELD);
    return arena_printf(arena, "%.*s%s%s", (int)(field - template), template, name,
                        field + strlen(NAME_FIELD));
}

static bool is_symbol_template(const char *template)
{
    struct arena arena = {0};
    const bool is_valid = template == NULL || (strstr(template, NAME_FIELD) != NULL &&
                                               name_is_identifier(fill(&arena, template, "a")));
    arena_close(&arena);
    return is_valid;
}

const char *embed_check_options(const struct embed_options *options)
{
    if (!name_is_identifier(options->name))
        return "--embed takes a name that is an identifier in C";
    if (!is_symbol_template(options->symbol))
        return "--symbol takes an identifier in C with one {name} in it, such as {name}_data";
    if (!is_symbol_template(options->size_symbol))
        return "--size-symbol takes an identifier in C with one {name} in it, such as {name}_len";
    if (options->compresses && options->symbol != NULL && options->size_symbol == NULL)
        return "with --compress, --symbol needs --size-symbol: the module is then no array";
    return NULL;
}

static const char *take_identifier(struct embed *embed, const char *in_c, const char *name,
                                   const struct place *place)
{
    struct arena *arena = &embed->arena;
    const char *owner = table_get(&embed->owners, slice_of(in_c));
    table_put(&embed->owners, slice_of(in_c), mem_unconst(name));
    if (owner != NULL)
        return place_describe(
            place, arena,
            arena_printf(arena, "'%s' and '%s' would both be %s in C", owner, name, in_c));
    if (!name_is_identifier(in_c))
        return place_describe(
            place, arena,
            arena_printf(arena, "'%s' would be %s in C, which starts with a digit", name, in_c));
    return NULL;
}

void embed_init(struct embed *embed, const struct embed_options *options)
{
    static const char *const own_names[] = {"find", "shaders", "pack"};
    *embed = (struct embed){.options = options};
    embed->macro_prefix = identifier(&embed->arena, options->name, true);
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        table_put(&embed->owners,
                  slice_of(arena_printf(&embed->arena, "%s_%s", options->name, own_names[i])),
                  mem_unconst("--embed"));
}

void embed_close(struct embed *embed)
{
    table_close(&embed->by_content);
    table_close(&embed->owners);
    buf_close(&embed->pack);
    arena_close(&embed->arena);
    *embed = (struct embed){0};
}

const char *embed_add_name(struct embed *embed, const char *name, const struct place *place)
{
    const struct embed_options *options = embed->options;
    struct arena *arena = &embed->arena;
    struct embedded module = {.name = name, .identifier = identifier(arena, name, false)};
    module.symbol = options->symbol != NULL
                        ? fill(arena, options->symbol, module.identifier)
                        : arena_printf(arena, "%s_%s_spv", options->name, module.identifier);
    if (options->size_symbol != NULL)
        module.size_symbol = fill(arena, options->size_symbol, module.identifier);
    else if (options->has_stable_header)
        module.size_symbol = arena_printf(arena, "%s_size", module.symbol);
    VEC_PUSH(arena, &embed->modules, module);
    const char *error = take_identifier(embed, module.symbol, name, place);
    return error == NULL && module.size_symbol != NULL
               ? take_identifier(embed, module.size_symbol, name, place)
               : error;
}

const char *embed_add_feature(struct embed *embed, const struct feature *feature, bool is_available)
{
    struct arena *arena = &embed->arena;
    const char *macros[] = {
        arena_printf(arena, "%s_HAS_%s", embed->macro_prefix,
                     identifier(arena, feature->name, true)),
        feature->macro,
    };
    const size_t count = feature->macro != NULL && !text_equal(macros[0], macros[1]) ? 2 : 1;
    const char *error = NULL;
    for (size_t i = 0; i < count && error == NULL; i++) {
        error = take_identifier(embed, macros[i], feature->name, &feature->place);
        if (is_available)
            VEC_PUSH(arena, &embed->feature_macros, macros[i]);
    }
    return error;
}

static void append_compressed(struct buf *pack, struct slice module)
{
    const size_t room = ZSTD_compressBound(module.size);
    const size_t size =
        ZSTD_compress(buf_reserve(pack, room), room, module.data, module.size, COMPRESSION_LEVEL);
    /* With that much room, it fails only for want of memory. */
    mem_check(ZSTD_isError(size) ? NULL : pack);
    pack->size += size;
}

void embed_set_module(struct embed *embed, size_t index, struct slice module)
{
    const struct hash hash = hash_of(module);
    struct embedded *embedded = &embed->modules.items[index];
    embedded->size = module.size;
    embedded->original = table_get(&embed->by_content, SLICE_OVER(hash));
    if (embedded->original != NULL) {
        embedded->offset = embedded->original->offset;
        embedded->packed_size = embedded->original->packed_size;
        return;
    }
    table_put(&embed->by_content, SLICE_OVER(hash), embedded);
    embedded->offset = embed->pack.size;
    if (embed->options->compresses)
        append_compressed(&embed->pack, module);
    else
        buf_append(&embed->pack, module);
    embedded->packed_size = embed->pack.size - embedded->offset;
}

const char *embed_read_module(struct embed *embed, size_t index, const char *path,
                              enum product product, bool strips)
{
    struct arena scratch = {0};
    struct slice module = {0};
    const int error = file_read(&scratch, path, LIMIT_OUTPUT_SIZE, &module);
    if (product == PRODUCT_HEX)
        module = spirv_from_hex(&scratch, module);
    const bool is_module = error == 0 && spirv_is_well_formed(module);
    if (is_module)
        embed_set_module(embed, index, strips ? strip_module(&scratch, module) : module);
    arena_close(&scratch);
    return is_module ? NULL
                     : arena_printf(&embed->arena, "shaderd: cannot embed %s: %s", path,
                                    error != 0 ? strerror(error) : "it is not a SPIR-V module");
}
