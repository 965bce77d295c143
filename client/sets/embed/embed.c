#include "client/sets/embed/embed.h"

#include "client/sets/manifest/names.h"
#include "client/sets/outputs/strip.h"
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

/* Replaces {name} in `template`. embed_check_options() has checked that the template has one. */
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
    if (text_equal(options->name, "stddef") || text_equal(options->name, "stdint") ||
        (options->compresses &&
         (text_equal(options->name, "stdlib") || text_equal(options->name, "zstd"))))
        return "--embed takes a name whose header hides none that the generated files include";
    if (!is_symbol_template(options->symbol))
        return "--symbol takes an identifier in C with one {name} in it, such as {name}_data";
    if (!is_symbol_template(options->size_symbol))
        return "--size-symbol takes an identifier in C with one {name} in it, such as {name}_len";
    if (options->compresses && options->symbol != NULL && options->size_symbol == NULL)
        return "with --compress, --symbol needs --size-symbol: the module is then no array";
    return NULL;
}

void embed_init(struct embed *embed, const struct embed_options *options, const struct setup *setup)
{
    *embed = (struct embed){.options = options, .interfaces.reflection.setup = setup};
    embed->macro_prefix = identifier(&embed->arena, options->name, true);
}

void embed_close(struct embed *embed)
{
    interfaces_close(&embed->interfaces);
    table_close(&embed->by_content);
    buf_close(&embed->pack);
    arena_close(&embed->arena);
    *embed = (struct embed){0};
}

void embed_add_file(struct embed *embed, struct embed_item item)
{
    const struct embed_options *options = embed->options;
    struct arena *arena = &embed->arena;
    struct embedded file = {.item = item, .identifier = identifier(arena, item.name, false)};
    if (options->symbol != NULL)
        file.symbol = fill(arena, options->symbol, file.identifier);
    else if (item.suffix != NULL)
        file.symbol = arena_printf(arena, "%s_%s_%s", options->name, file.identifier, item.suffix);
    else
        file.symbol = arena_printf(arena, "%s_%s", options->name, file.identifier);
    if (options->size_symbol != NULL)
        file.size_symbol = fill(arena, options->size_symbol, file.identifier);
    else if (options->has_stable_header || !item.is_spirv)
        file.size_symbol = arena_printf(arena, "%s_size", file.symbol);
    VEC_PUSH(arena, &embed->files, file);
}

void embed_add_feature(struct embed *embed, const struct feature *feature, bool is_available)
{
    struct arena *arena = &embed->arena;
    const char *name = arena_printf(arena, "%s_HAS_%s", embed->macro_prefix,
                                    identifier(arena, feature->name, true));
    VEC_PUSH(arena, &embed->feature_macros, (struct feature_macro){name, feature, is_available});
    if (feature->macro != NULL && !text_equal(feature->macro, name))
        VEC_PUSH(arena, &embed->feature_macros,
                 (struct feature_macro){feature->macro, feature, is_available});
}

static void append_compressed(struct buf *pack, struct slice module)
{
    const size_t room = ZSTD_compressBound(module.size);
    const size_t size =
        ZSTD_compress(buf_reserve(pack, room), room, module.data, module.size, COMPRESSION_LEVEL);
    /* Given ZSTD_compressBound() bytes of room, compression fails only if memory runs out. */
    mem_check(ZSTD_isError(size) ? NULL : pack);
    pack->size += size;
}

static void append_to_pack(struct embed *embed, const struct embedded *file, struct slice bytes)
{
    if (embed->options->compresses) {
        append_compressed(&embed->pack, bytes);
        return;
    }
    buf_append(&embed->pack, bytes);
    const size_t end = file->offset + embedded_array_size(file);
    while (embed->pack.size < end || embed->pack.size % sizeof(uint32_t) != 0)
        buf_putc(&embed->pack, '\0');
}

void embed_set_bytes(struct embed *embed, size_t index, struct slice bytes, struct slice unstripped)
{
    struct embedded *file = &embed->files.items[index];
    const struct {
        struct hash hash;
        bool is_spirv;
    } content = {hash_of(bytes), file->item.is_spirv};
    if (embed->options->reflects && file->item.is_spirv)
        interfaces_add(&embed->interfaces, file->item.name, bytes, unstripped, &file->reflected);
    file->has_bytes = true;
    file->size = bytes.size;
    file->original = table_get(&embed->by_content, SLICE_OVER(content));
    if (file->original != NULL) {
        file->offset = file->original->offset;
        file->packed_size = file->original->packed_size;
        return;
    }
    table_put(&embed->by_content, SLICE_OVER(content), file);
    file->offset = embed->pack.size;
    append_to_pack(embed, file, bytes);
    file->packed_size = embed->pack.size - file->offset;
}

const char *embed_read_file(struct embed *embed, size_t index, const char *path,
                            enum product product, bool strips)
{
    const bool is_spirv = embed->files.items[index].item.is_spirv;
    struct arena scratch = {0};
    struct slice bytes = {0};
    const int error = file_read(&scratch, path, LIMIT_OUTPUT_SIZE, &bytes);
    if (product == PRODUCT_HEX)
        bytes = spirv_from_hex(&scratch, bytes);
    const bool is_valid = error == 0 && (!is_spirv || spirv_is_well_formed(bytes));
    if (is_valid)
        embed_set_bytes(embed, index, strips && is_spirv ? strip_module(&scratch, bytes) : bytes,
                        bytes);
    arena_close(&scratch);
    return is_valid ? NULL
                    : arena_printf(&embed->arena, "shaderd: cannot embed %s: %s", path,
                                   error != 0 ? strerror(error) : "it is not a SPIR-V module");
}

size_t embedded_array_size(const struct embedded *file)
{
    return file->size + !file->item.is_spirv;
}
