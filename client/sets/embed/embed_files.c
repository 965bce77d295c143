#include "client/sets/embed/embed_files.h"

#include "client/sets/embed/embed_forms.h"
#include "client/sets/embed/embed_header.h"
#include "client/sets/embed/embed_reflection.h"
#include "client/sets/embed/embed_select.h"
#include "proto/base/mem.h"

enum { ID_DIGITS = 16 };

static const char source_start[] =
    "/* Another library in the process may hold another set of this name. */\n"
    "#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__) && !defined(^_EXPORT)\n"
    "#pragma GCC visibility push(hidden)\n"
    "#include \"@.h\"\n"
    "#pragma GCC visibility pop\n"
    "#define ^_VISIBILITY(symbol) ^_HIDE ^_C_NAME(symbol)\n"
    "#else\n"
    "#include \"@.h\"\n"
    "#define ^_VISIBILITY(symbol) \"\"\n"
    "#endif\n\n"
    "#if ^_ID != 0x$ull\n"
    "#error \"@.h is stale: it was not generated together with @.c\"\n"
    "#endif\n\n"
    "const char @_h_is_stale_$ = 0;\n\n";

/*
 * The generated source has its own strcmp() and bsearch(), because the C library's headers declare
 * names that could clash with those of variants.
 */
static const char search_functions[] =
    "static int shaderd_@_compare(const char *a, const char *b)\n"
    "{\n"
    "    for (; *a != 0 && *a == *b; a++)\n"
    "        b++;\n"
    "    return (unsigned char)*a - (unsigned char)*b;\n"
    "}\n\n"
    "/* Each row starts with a name, by which they are sorted. Gives the first of `name`, or "
    "`count`. */\n"
    "static size_t shaderd_@_search(const char *name, const void *rows, size_t count, size_t "
    "size)\n"
    "{\n"
    "    size_t low = 0, high = count, found = count;\n"
    "    while (low < high) {\n"
    "        const size_t middle = low + (high - low) / 2;\n"
    "        const void *row = (const char *)rows + middle * size;\n"
    "        const int order = shaderd_@_compare(*(const char *const *)row, name);\n"
    "        found = order == 0 ? middle : found;\n"
    "        if (order < 0)\n"
    "            low = middle + 1;\n"
    "        else\n"
    "            high = middle;\n"
    "    }\n"
    "    return found;\n"
    "}\n\n";

static const char plain_at[] = "static const struct @_shader *shaderd_@_at(size_t index)\n"
                               "{\n"
                               "    return index + 1 > ^_COUNT ? NULL : &@_shaders[index];\n"
                               "}\n\n";

static const char unpacking_at[] =
    "/* Stores `value` unless the slot has one, and gives the one that it had. */\n"
    "#ifdef _MSC_VER\n"
    "#define ^_FILL(slot, value) _InterlockedCompareExchangePointer(slot, value, NULL)\n"
    "#else\n"
    "#define ^_FILL(slot, value) __sync_val_compare_and_swap(slot, (void *)0, value)\n"
    "#endif\n\n"
    "static struct @_shader *shaderd_@_unpack(size_t index)\n"
    "{\n"
    "    const size_t *frame = shaderd_@_frames[index];\n"
    "    size_t i, size = @_shaders[index].size;\n"
    "    struct @_shader *shader = (struct @_shader *)calloc(1, sizeof *shader + size + 4);\n"
    "    uint32_t *words = shader != NULL ? (uint32_t *)(shader + 1) : NULL;\n"
    "    if (words == NULL || size != ZSTD_decompress(words, size, shaderd_@_bytes + frame[0], "
    "frame[1])) {\n"
    "        free(shader);\n"
    "        return NULL;\n"
    "    }\n"
    "    /* A module's first word shows its byte order, and so is swapped last. */\n"
    "    for (i = size / 4; i-- > 0 && words[0] == 0x03022307;)\n"
    "        words[i] = words[i] << 24 | (words[i] & 0xff00) << 8 | (words[i] >> 8 & 0xff00) |\n"
    "                   words[i] >> 24;\n"
    "    *shader = @_shaders[index];\n"
    "    shader->code = words;\n"
    "    return shader;\n"
    "}\n\n"
    "static const struct @_shader *shaderd_@_at(size_t index)\n"
    "{\n"
    "    static void *unpacked[^_COUNT + 1];\n"
    "    void *made = NULL, *earlier;\n"
    "    if (index + 1 > ^_COUNT)\n"
    "        return NULL;\n"
    "    earlier = ^_FILL(&unpacked[index], made);\n"
    "    if (earlier == NULL) {\n"
    "        made = shaderd_@_unpack(index);\n"
    "        earlier = ^_FILL(&unpacked[index], made);\n"
    "    }\n"
    "    if (earlier == NULL)\n"
    "        return (const struct @_shader *)made;\n"
    "    free(made);\n"
    "    return (const struct @_shader *)earlier;\n"
    "}\n\n";

static const char find_function[] =
    "const struct @_shader *@_find(const char *name)\n"
    "{\n"
    "    return shaderd_@_at(shaderd_@_search(name, @_shaders, ^_COUNT, sizeof @_shaders[0]));\n"
    "}\n";

static void put_shaders(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    const bool reflects = embed->options->reflects;
    embed_put(writer, "\nconst struct @_shader @_shaders[] = {\n");
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = embed->sorted[i];
        buf_puts(&writer->text, "    {");
        embed_put_string_literal(writer, file->item.name);
        buf_puts(&writer->text, ", ");
        if (embed->options->compresses)
            buf_puts(&writer->text, "NULL");
        else
            embed_put_code(writer, file);
        buf_printf(&writer->text, ", %zu%s", file->size, reflects ? ", " : "");
        if (reflects)
            embed_reflection_put_address(writer, file);
        buf_puts(&writer->text, "},\n");
    }
    buf_printf(&writer->text, "    {NULL, NULL, 0%s},\n};\n\n", reflects ? ", NULL" : "");
}

static void put_frames(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    embed_put(writer, "/* The offset and the size of each in shaderd_@_bytes. */\n"
                      "static const size_t shaderd_@_frames[][2] = {\n");
    for (size_t i = 0; i < embed->files.count; i++)
        buf_printf(&writer->text, "    {%zu, %zu},\n", embed->sorted[i]->offset,
                   embed->sorted[i]->packed_size);
    embed_put(writer, "    {0, 0},\n};\n\n");
}

static void put_source(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    const bool compresses = embed->options->compresses;
    embed_put(writer, "/* Generated by shaderd. Do not edit. */\n"
                      "#include <stddef.h>\n#include <stdint.h>\n\n");
    if (compresses)
        embed_put(writer, "#include <stdlib.h>\n#include <zstd.h>\n"
                          "#ifdef _MSC_VER\n#include <intrin.h>\n#endif\n\n");
    embed_put(writer, source_start);
    if (compresses)
        embed_form_of(embed)->put_compressed(writer);
    else
        embed_form_of(embed)->put_arrays(writer);
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = &embed->files.items[i];
        if (file->size_symbol != NULL)
            buf_printf(&writer->text, "const uint64_t %s = %zu;\n", file->size_symbol, file->size);
    }
    embed_reflection_put_data(writer);
    put_shaders(writer);
    if (compresses)
        put_frames(writer);
    embed_put(writer, search_functions);
    embed_put(writer, compresses ? unpacking_at : plain_at);
    embed_put(writer, find_function);
    embed_select_put_definitions(writer);
}

/* Returns a short hash of the bytes, and closes the buffer. */
static const char *take_id(struct arena *arena, struct buf *bytes)
{
    const struct hash id = hash_of(buf_slice(bytes));
    buf_close(bytes);
    return arena_printf(arena, "%.*s", ID_DIGITS, hash_hex(arena, SLICE_OVER(id)));
}

/*
 * The id covers each symbol's offset as well as the pack, because two sets can have the same pack
 * and yet map their symbols to different modules.
 */
static const char *pack_id_of(const struct embed *embed, struct arena *arena)
{
    const struct hash pack = hash_of(buf_slice(&embed->pack));
    struct buf fields = {0};
    buf_append(&fields, SLICE_OVER(pack));
    for (size_t i = 0; i < embed->files.count; i++)
        buf_printf(&fields, "%s %zu\n", embed->files.items[i].symbol, embed->files.items[i].offset);
    return take_id(arena, &fields);
}

/* The id is a hash of the header's text. Without --stable-header, it also covers the pack's id. */
static const char *header_id_of(const struct embed *embed, struct arena *arena, const char *pack_id)
{
    struct embed_writer draft = {.embed = embed, .header_id = "", .pack_id = ""};
    embed_header_put(&draft);
    if (!embed->options->has_stable_header)
        buf_puts(&draft.text, pack_id);
    return take_id(arena, &draft.text);
}

const char *embed_fixed_text(const struct embed_options *options, struct arena *arena)
{
    struct embed empty;
    embed_init(&empty, options, NULL);
    empty.has_select = true;
    struct embed_writer writer = {.embed = &empty, .header_id = "", .pack_id = ""};
    embed_header_put(&writer);
    put_source(&writer);
    embed_close(&empty);
    return arena_take(arena, &writer.text).data;
}

struct strings embed_file_names(const struct embed_options *options, struct arena *arena)
{
    static const char *const endings[] = {".h",         ".c",       ".c.pack", ".c.pack.swapped",
                                          ".c.pack.id", ".pack.obj"};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(endings) && options->name != NULL; i++)
        VEC_PUSH(arena, &names, arena_printf(arena, "%s%s", options->name, endings[i]));
    return names;
}

void embed_write(const struct embed *embed, struct output_folder *outputs)
{
    struct arena arena = {0};
    const char *name = embed->options->name;
    struct embed_writer writer = {.embed = embed, .pack_id = pack_id_of(embed, &arena)};
    writer.header_id = header_id_of(embed, &arena, writer.pack_id);
    if (embed_form_of(embed)->add_files != NULL)
        embed_form_of(embed)->add_files(&writer, outputs);
    put_source(&writer);
    output_folder_add_file(outputs, arena_printf(&arena, "%s.c", name), buf_slice(&writer.text));
    writer.text.size = 0;
    embed_header_put(&writer);
    output_folder_add_file(outputs, arena_printf(&arena, "%s.h", name), buf_slice(&writer.text));
    buf_close(&writer.text);
    arena_close(&arena);
}
