#include "client/sets/embed/embed_forms.h"

#include "proto/spirv.h"

enum { WORDS_PER_LINE = 8, BYTES_PER_LINE = 24, CHARACTERS_PER_LINE = 12 };

static const char pack_path[] =
    "/* Define this as the pack's path, in quotes, if the compiler rewrites __FILE__. */\n"
    "#ifndef ^_PACK_PATH\n"
    "#define ^_PACK_PATH __FILE__ \".pack\"\n"
    "#endif\n\n";

static const char pack_by_byte_order[] = "#define ^_PACK ^_PACK_PATH\n"
                                         "#else\n"
                                         "#define ^_PACK ^_PACK_PATH \".swapped\"\n"
                                         "#endif\n\n";

/*
 * The assembler may run later than the compiler, or elsewhere: at the link under link-time
 * optimization, and on another machine under distcc. It therefore includes NAME.c.pack.id, to check
 * that the pack that it finds belongs to this source. If the set was copied without that file, the
 * check is skipped.
 */
static const char pack_check[] =
    "#ifdef __has_include\n"
    "#if __has_include(\"@.c.pack.id\")\n"
    "__asm__(\".include \\\"\" ^_PACK_PATH \".id\\\"\\n.ifndef shaderd_@_pack_is_~\\n\"\n"
    "        \".error \\\"@.c.pack is stale\\\"\\n.endif\");\n"
    "#endif\n"
    "#endif\n\n";

/*
 * Macros for the assembler syntax of Mach-O and ELF. In Mach-O, the end label starts with L,
 * because any other label would split the pack into parts that the linker could move.
 */
static const char pack_syntax[] =
    "#ifdef __APPLE__\n"
    "#define ^_C_NAME(symbol) \"_\" #symbol\n"
    "#define ^_SECTION \"__TEXT,__const\"\n"
    "#define ^_HIDE \".private_extern \"\n"
    "#define ^_END \"L\" ^_START \"_end\"\n"
    "#define ^_DESCRIBE(symbol, size) \"\"\n"
    "#else\n"
    "#define ^_C_NAME(symbol) #symbol\n"
    "#define ^_SECTION \".rodata.shaderd_@_pack, \\\"a\\\"\"\n"
    "#define ^_HIDE \".hidden \"\n"
    "#define ^_END ^_START \"_end\"\n"
    "#define ^_DESCRIBE(symbol, size) \\\n"
    "    \".type \" #symbol \", %object\\n.size \" #symbol \", \" #size \"\\n\"\n"
    "#endif\n\n";

/*
 * The pack's symbol is global, since link-time optimization may move the code that refers to it
 * into other object files.
 */
static const char pack_start[] =
    "#define ^_START \"shaderd_@_pack_~\"\n"
    "#define ^_SIZE \"(\" ^_END \" - \" ^_START \")\"\n"
    "#define ^_AT(symbol, offset, size) ^_EXPANDED_AT(symbol, offset, size)\n"
    "#define ^_EXPANDED_AT(symbol, offset, size) \\\n"
    "    __asm__(\".globl \" ^_C_NAME(symbol) \"\\n.set \" ^_C_NAME(symbol) \", \" ^_START \\\n"
    "            \" + \" #offset \"\\n\" ^_DESCRIBE(symbol, size) ^_VISIBILITY(symbol))\n\n"
    "/* Clang's assembler knows the size too late for .if, but refuses to skip backwards. */\n"
    "#ifdef __clang__\n"
    "#define ^_CHECK_SIZE(size) \\\n"
    "    \".skip \" #size \" - \" ^_SIZE \"\\n.skip \" ^_SIZE \" - \" #size \"\\n\"\n"
    "#else\n"
    "#define ^_CHECK_SIZE(size) \\\n"
    "    \".if \" ^_SIZE \" != \" #size \"\\n.error \\\"@.c.pack is stale\\\"\\n.endif\\n\"\n"
    "#endif\n\n"
    "__asm__(\".pushsection \" ^_SECTION \"\\n.balign 16\\n\"\n"
    "        \".globl \" ^_START \"\\n\" ^_HIDE ^_START \"\\n\" ^_START \":\\n\"\n"
    "        \".incbin \\\"\" ^_PACK \"\\\"\\n\" ^_END \":\\n\"\n"
    "        ^_CHECK_SIZE(";

static const char alignment_macro[] = "#if defined(_MSC_VER)\n"
                                      "#define ^_ALIGNED __declspec(align(4))\n"
                                      "#elif defined(__GNUC__)\n"
                                      "#define ^_ALIGNED __attribute__((aligned(4)))\n"
                                      "#elif defined(__cplusplus)\n"
                                      "#define ^_ALIGNED alignas(4)\n"
                                      "#else\n"
                                      "#define ^_ALIGNED _Alignas(4)\n"
                                      "#endif\n\n";

/*
 * NAME.pack.obj defines this symbol and NAME.c refers to it. The name holds the pack's id, so the
 * link fails if the two files were generated for different packs.
 */
static const char coff_marker[] = "@_obj_is_stale_~";

static void put_incbin(struct embed_writer *writer)
{
    embed_put(writer, pack_check);
    embed_put(writer, pack_syntax);
    embed_put(writer, pack_start);
    buf_printf(&writer->text, "%zu) \".popsection\");\n\n", writer->embed->pack.size);
}

static void incbin_put_arrays(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    embed_put(writer, pack_path);
    const bool is_little_endian = *(const char *)&(int){1} == 1;
    buf_printf(&writer->text, "#if __BYTE_ORDER__ == %d\n", is_little_endian ? 1234 : 4321);
    embed_put(writer, pack_by_byte_order);
    put_incbin(writer);
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = &embed->files.items[i];
        buf_printf(&writer->text, "%s_AT(%s, %zu, %zu);\n", embed->macro_prefix, file->symbol,
                   file->offset, embedded_array_size(file));
    }
}

static void incbin_put_compressed(struct embed_writer *writer)
{
    embed_put(writer, pack_path);
    embed_put(writer, "#define ^_PACK ^_PACK_PATH\n");
    put_incbin(writer);
    embed_put(writer, "__attribute__((visibility(\"hidden\")))\n"
                      "extern const unsigned char shaderd_@_bytes[] __asm__(^_START);\n");
}

/* Returns a copy of the pack in which the words of each module have the other byte order. */
static struct slice swap_modules(const struct embed *embed, struct arena *arena)
{
    char *swapped = arena_alloc(arena, embed->pack.size);
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = &embed->files.items[i];
        const size_t flip = file->item.is_spirv ? sizeof(uint32_t) - 1 : 0;
        const size_t end = file->original == NULL ? file->offset + file->packed_size : 0;
        for (size_t at = file->offset; at < end; at++)
            swapped[at] = embed->pack.data[at ^ flip];
    }
    return (struct slice){swapped, embed->pack.size};
}

/*
 * The id file is staged first, so that an interrupted build never leaves a new pack with the old
 * id. The assembler copies bytes unchanged, so a target of the other byte order needs the .swapped
 * pack.
 */
static void incbin_add_files(const struct embed_writer *writer, struct output_folder *outputs)
{
    const struct embed *embed = writer->embed;
    struct arena arena = {0};
    const char *name = arena_printf(&arena, "%s.c.pack", embed->options->name);
    output_folder_add_file(outputs, arena_printf(&arena, "%s.id", name),
                           slice_of(embed_expand(writer, &arena, ".set shaderd_@_pack_is_~, 1\n")));
    output_folder_add_file(outputs, name, buf_slice(&embed->pack));
    if (!embed->options->compresses)
        output_folder_add_file(outputs, arena_printf(&arena, "%s.swapped", name),
                               swap_modules(embed, &arena));
    arena_close(&arena);
}

static void put_characters(struct buf *text, struct slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        buf_printf(text, "%s'\\x%x',", i > 0 && i % CHARACTERS_PER_LINE == 0 ? "\n" : "",
                   (unsigned char)bytes.data[i]);
}

static void numbers_put_arrays(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    embed_put(writer, alignment_macro);
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = &embed->files.items[i];
        const struct slice array = {embed->pack.data + file->offset, embedded_array_size(file)};
        if (embed_is_alias(embed, file))
            continue;
        embed_put(writer, file->item.is_spirv ? "const uint32_t " : "^_ALIGNED const char ");
        buf_printf(&writer->text, "%s[] = {\n", file->symbol);
        if (file->item.is_spirv)
            spirv_to_hex(&writer->text, array, WORDS_PER_LINE);
        else
            put_characters(&writer->text, array);
        buf_puts(&writer->text, "\n};\n");
    }
}

static void numbers_put_compressed(struct embed_writer *writer)
{
    const struct buf *pack = &writer->embed->pack;
    embed_put(writer, "static const unsigned char shaderd_@_bytes[] = {");
    for (size_t i = 0; i < pack->size; i++)
        buf_printf(&writer->text, "%s%u,", i % BYTES_PER_LINE == 0 ? "\n" : "",
                   (unsigned char)pack->data[i]);
    buf_puts(&writer->text, "0\n};\n");
}

static void coff_put_source(struct embed_writer *writer)
{
    struct arena arena = {0};
    const char *marker = embed_expand(writer, &arena, coff_marker);
    embed_put(writer, "/* The modules are in @.pack.obj. If the linker misses this, that file is "
                      "missing or stale. */\n");
    buf_printf(&writer->text,
               "#ifdef __cplusplus\nextern \"C\"\n#else\nextern\n#endif\n"
               "const unsigned char %s[];\n"
               "#ifdef _MSC_VER\n#pragma comment(linker, \"/include:%s%s\")\n#endif\n",
               marker, coff_symbol_prefix(writer->embed->options->machine), marker);
    embed_put(writer, "#if defined(__GNUC__) || defined(__clang__)\n__attribute__((used))\n#endif\n"
                      "static const unsigned char *const shaderd_@_bytes = ");
    buf_printf(&writer->text, "%s;\n", marker);
    arena_close(&arena);
}

static void coff_add_files(const struct embed_writer *writer, struct output_folder *outputs)
{
    const struct embed *embed = writer->embed;
    struct arena arena = {0};
    VEC(struct coff_symbol) symbols = {0};
    VEC_PUSH(&arena, &symbols, (struct coff_symbol){embed_expand(writer, &arena, coff_marker), 0});
    for (size_t i = 0; i < embed->files.count && !embed->options->compresses; i++) {
        const struct embedded *file = &embed->files.items[i];
        VEC_PUSH(&arena, &symbols, (struct coff_symbol){file->symbol, file->offset});
    }
    struct buf object = {0};
    coff_write(&object, embed->options->machine, buf_slice(&embed->pack), symbols.items,
               symbols.count);
    /* The name is not NAME.obj, because compiling NAME.c writes that file. */
    output_folder_add_file(outputs, arena_printf(&arena, "%s.pack.obj", embed->options->name),
                           buf_slice(&object));
    buf_close(&object);
    arena_close(&arena);
}

const struct embed_form *embed_form_of(const struct embed *embed)
{
    static const struct embed_form forms[] = {
        [EMBED_WITH_INCBIN] = {incbin_put_arrays, incbin_put_compressed, incbin_add_files, true},
        [EMBED_AS_NUMBERS] = {numbers_put_arrays, numbers_put_compressed, NULL, false},
        [EMBED_AS_COFF] = {coff_put_source, coff_put_source, coff_add_files, true},
    };
    return &forms[embed->options->form];
}

bool embed_is_alias(const struct embed *embed, const struct embedded *file)
{
    /*
     * A stable header must not depend on which modules are equal. With --symbol, the user's code
     * may declare the symbols itself, so they must be real ones.
     */
    return file->original != NULL && !embed_form_of(embed)->shares_storage &&
           !embed->options->has_stable_header && embed->options->symbol == NULL;
}
