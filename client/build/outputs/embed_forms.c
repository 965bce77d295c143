#include "client/build/outputs/embed_forms.h"

#include "proto/spirv.h"

enum { WORDS_PER_LINE = 8, BYTES_PER_LINE = 24 };

static const char pack_path[] =
    "/* Define this as the pack's path, in quotes, if the compiler rewrites __FILE__. */\n"
    "#ifndef ^_PACK_PATH\n"
    "#define ^_PACK_PATH __FILE__ \".pack\"\n"
    "#endif\n\n";

static const char pack_by_byte_order[] = "#define ^_PACK ^_PACK_PATH\n"
                                         "#else\n"
                                         "#define ^_PACK ^_PACK_PATH \".swapped\"\n"
                                         "#endif\n\n";

static const char pack_start[] =
    "#define ^_AT(symbol, offset, size) ^_EXPANDED_AT(symbol, offset, size)\n"
    "#define ^_EXPANDED_AT(symbol, offset, size) \\\n"
    "    __asm__(\".globl \" #symbol \"\\n.type \" #symbol \", %object\\n.set \" #symbol \\\n"
    "            \", @_pack + \" #offset \"\\n.size \" #symbol \", \" #size \"\\n\" \\\n"
    "            ^_VISIBILITY(symbol))\n\n"
    "__asm__(\".pushsection .rodata.@_pack, \\\"a\\\"\\n.balign 16\\n@_pack:\\n\"\n"
    "        \".incbin \\\"\" ^_PACK \"\\\"\\n@_pack_end:\\n.popsection\");\n";

static void put_incbin(struct embed_writer *writer)
{
    embed_put(writer, pack_start);
    embed_put(writer, "#ifndef __clang__ /* whose assembler cannot tell yet */\n"
                      "__asm__(\".if @_pack_end - @_pack != ");
    buf_printf(&writer->text, "%zu", writer->embed->pack.size);
    embed_put(writer, "\\n.error \\\"@.c.pack is stale\\\"\\n.endif\");\n#endif\n\n");
}

static void incbin_put_modules(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    embed_put(writer, pack_path);
    const bool is_little_endian = *(const char *)&(int){1} == 1;
    buf_printf(&writer->text, "#if __BYTE_ORDER__ == %d\n", is_little_endian ? 1234 : 4321);
    embed_put(writer, pack_by_byte_order);
    put_incbin(writer);
    for (size_t i = 0; i < embed->modules.count; i++) {
        const struct embedded *module = &embed->modules.items[i];
        buf_printf(&writer->text, "%s_AT(%s, %zu, %zu);\n", embed->macro_prefix, module->symbol,
                   module->offset, module->size);
    }
}

static void incbin_put_compressed(struct embed_writer *writer)
{
    embed_put(writer, pack_path);
    embed_put(writer, "#define ^_PACK ^_PACK_PATH\n");
    put_incbin(writer);
    embed_put(writer, "__attribute__((visibility(\"hidden\")))\n"
                      "extern const unsigned char @_bytes[] __asm__(\"@_pack\");\n");
}

/* The assembler copies bytes, so a target of the other byte order needs a pack of its own. */
static void incbin_add_files(const struct embed *embed, struct output_folder *outputs)
{
    struct arena arena = {0};
    const struct slice pack = buf_slice(&embed->pack);
    const char *name = arena_printf(&arena, "%s.c.pack", embed->options->name);
    output_folder_add_file(outputs, name, pack);
    if (!embed->options->compresses) {
        char *swapped = arena_alloc(&arena, pack.size);
        for (size_t i = 0; i < pack.size; i++)
            swapped[i] = pack.data[i ^ (sizeof(uint32_t) - 1)];
        output_folder_add_file(outputs, arena_printf(&arena, "%s.swapped", name),
                               (struct slice){swapped, pack.size});
    }
    arena_close(&arena);
}

static void numbers_put_modules(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    for (size_t i = 0; i < embed->modules.count; i++) {
        const struct embedded *module = &embed->modules.items[i];
        if (embed_is_alias(embed, module))
            continue;
        buf_printf(&writer->text, "const uint32_t %s[] = {\n", module->symbol);
        spirv_to_hex(&writer->text, (struct slice){embed->pack.data + module->offset, module->size},
                     WORDS_PER_LINE);
        buf_puts(&writer->text, "\n};\n");
    }
}

static void numbers_put_compressed(struct embed_writer *writer)
{
    const struct buf *pack = &writer->embed->pack;
    embed_put(writer, "static const unsigned char @_bytes[] = {");
    for (size_t i = 0; i < pack->size; i++)
        buf_printf(&writer->text, "%s%u,", i % BYTES_PER_LINE == 0 ? "\n" : "",
                   (unsigned char)pack->data[i]);
    buf_puts(&writer->text, "0\n};\n");
}

/* The object defines this symbol and the source needs it, so they cannot be from two runs. */
static const char *coff_marker(struct arena *arena, const struct embed *embed)
{
    const struct hash pack = hash_of(buf_slice(&embed->pack));
    return arena_printf(arena, "%s_obj_is_stale_%.16s", embed->options->name,
                        hash_hex(arena, SLICE_OVER(pack)));
}

static void coff_put_source(struct embed_writer *writer)
{
    struct arena arena = {0};
    const char *marker = coff_marker(&arena, writer->embed);
    embed_put(writer, "/* The modules are in @.pack.obj. If the linker misses this, that file is "
                      "missing or stale. */\n");
    buf_printf(&writer->text,
               "#ifdef __cplusplus\nextern \"C\"\n#else\nextern\n#endif\n"
               "const unsigned char %s[];\n"
               "#ifdef _MSC_VER\n#pragma comment(linker, \"/include:%s%s\")\n#endif\n",
               marker, coff_symbol_prefix(writer->embed->options->machine), marker);
    embed_put(writer, "#if defined(__GNUC__) || defined(__clang__)\n__attribute__((used))\n#endif\n"
                      "static const unsigned char *const @_bytes = ");
    buf_printf(&writer->text, "%s;\n", marker);
    arena_close(&arena);
}

static void coff_add_files(const struct embed *embed, struct output_folder *outputs)
{
    struct arena arena = {0};
    VEC(struct coff_symbol) symbols = {0};
    VEC_PUSH(&arena, &symbols, (struct coff_symbol){coff_marker(&arena, embed), 0});
    for (size_t i = 0; i < embed->modules.count && !embed->options->compresses; i++) {
        const struct embedded *module = &embed->modules.items[i];
        VEC_PUSH(&arena, &symbols, (struct coff_symbol){module->symbol, module->offset});
    }
    struct buf object = {0};
    coff_write(&object, embed->options->machine, buf_slice(&embed->pack), symbols.items,
               symbols.count);
    /* NAME.obj is what a compiler makes of NAME.c. */
    output_folder_add_file(outputs, arena_printf(&arena, "%s.pack.obj", embed->options->name),
                           buf_slice(&object));
    buf_close(&object);
    arena_close(&arena);
}

const struct embed_form *embed_form_of(const struct embed *embed)
{
    static const struct embed_form forms[] = {
        [EMBED_WITH_INCBIN] = {incbin_put_modules, incbin_put_compressed, incbin_add_files, true},
        [EMBED_AS_NUMBERS] = {numbers_put_modules, numbers_put_compressed, NULL, false},
        [EMBED_AS_COFF] = {coff_put_source, coff_put_source, coff_add_files, true},
    };
    return &forms[embed->options->form];
}

bool embed_is_alias(const struct embed *embed, const struct embedded *module)
{
    /* A stable header cannot say which modules are equal, and code may declare --symbol itself. */
    return module->original != NULL && !embed_form_of(embed)->shares_storage &&
           !embed->options->has_stable_header && embed->options->symbol == NULL;
}
