/*
 * A universal file is big-endian, and the files within it are little-endian.
 *
 *   universal = magic count {cpu subtype offset size alignment}
 *   file      = magic cpu subtype kind command_count commands_size flags reserved {command}
 *   command   = kind size ...
 *
 * Each field has 32 bits. The third field of a command that has a name is the name's offset.
 */
#include "daemon/toolchain/mach_o.h"

#include <string.h>

#define UNIVERSAL_MAGIC 0xCAFEBABEU
#define FILE_MAGIC 0xFEEDFACFU
#define NEEDS_SUPPORT 0x80000000U /* LC_REQ_DYLD, a flag in the `kind` field of some commands */

enum { FIELD_SIZE = 4, UNIVERSAL_COUNT = 1, UNIVERSAL_FIELDS = 2 };
enum { PART_CPU = 0, PART_OFFSET = 2, PART_SIZE = 3, PART_FIELDS = 5 };
enum { FILE_CPU = 1, FILE_KIND = 3, FILE_COMMAND_COUNT = 4, FILE_FIELDS = 8, KIND_PROGRAM = 2 };
enum { COMMAND_KIND = 0, COMMAND_SIZE = 1, COMMAND_NAME = 2 };

enum command_kind {
    LOAD_LIBRARY = 0x0C,
    LOAD_WEAK_LIBRARY = 0x18,
    RUN_PATH = 0x1C,
    REEXPORT_LIBRARY = 0x1F,
    LAZY_LOAD_LIBRARY = 0x20,
    LOAD_UPWARD_LIBRARY = 0x23,
};

enum byte_order { LITTLE_END_FIRST, BIG_END_FIRST };

/* Returns 0 for a field that lies past the end. */
static uint32_t field_of(struct slice bytes, size_t index, enum byte_order order)
{
    if (index >= bytes.size / FIELD_SIZE)
        return 0;
    const unsigned char *field = (const unsigned char *)bytes.data + index * FIELD_SIZE;
    uint32_t value = 0;
    for (size_t i = 0; i < FIELD_SIZE; i++)
        value = value << 8 | field[order == BIG_END_FIRST ? i : FIELD_SIZE - 1 - i];
    return value;
}

/* Returns the part of a universal file that is for `cpu`. Any other file is returned whole. */
static struct slice part_for(struct slice bytes, enum mach_o_cpu cpu)
{
    if (field_of(bytes, 0, BIG_END_FIRST) != UNIVERSAL_MAGIC)
        return bytes;
    const size_t count = field_of(bytes, UNIVERSAL_COUNT, BIG_END_FIRST);
    for (size_t i = 0; i < count && i < bytes.size / (PART_FIELDS * FIELD_SIZE); i++) {
        const size_t first = UNIVERSAL_FIELDS + i * PART_FIELDS;
        const size_t offset = field_of(bytes, first + PART_OFFSET, BIG_END_FIRST);
        const size_t size = field_of(bytes, first + PART_SIZE, BIG_END_FIRST);
        if (field_of(bytes, first + PART_CPU, BIG_END_FIRST) == (uint32_t)cpu &&
            offset <= bytes.size && size <= bytes.size - offset)
            return (struct slice){bytes.data + offset, size};
    }
    return SLICE("");
}

static bool read_command(struct arena *arena, struct slice command, struct mach_o *file)
{
    const uint32_t kind = field_of(command, COMMAND_KIND, LITTLE_END_FIRST) & ~NEEDS_SUPPORT;
    const bool is_import = kind == LOAD_LIBRARY || kind == LOAD_WEAK_LIBRARY ||
                           kind == REEXPORT_LIBRARY || kind == LAZY_LOAD_LIBRARY ||
                           kind == LOAD_UPWARD_LIBRARY;
    if (!is_import && kind != RUN_PATH)
        return true;
    const size_t offset = field_of(command, COMMAND_NAME, LITTLE_END_FIRST);
    if (offset >= command.size ||
        memchr(command.data + offset, '\0', command.size - offset) == NULL)
        return false;
    const char *name = arena_text(arena, command.data + offset);
    if (is_import)
        VEC_PUSH(arena, &file->imports, (struct mach_o_import){name, kind == LOAD_WEAK_LIBRARY});
    else
        VEC_PUSH(arena, &file->run_paths, name);
    return true;
}

bool mach_o_read(struct arena *arena, struct slice bytes, enum mach_o_cpu cpu, struct mach_o *file)
{
    const struct slice part = part_for(bytes, cpu);
    *file =
        (struct mach_o){.is_program = field_of(part, FILE_KIND, LITTLE_END_FIRST) == KIND_PROGRAM};
    if (part.size / FIELD_SIZE < FILE_FIELDS || field_of(part, 0, LITTLE_END_FIRST) != FILE_MAGIC ||
        field_of(part, FILE_CPU, LITTLE_END_FIRST) != (uint32_t)cpu)
        return false;
    struct slice rest = slice_after(part, FILE_FIELDS * FIELD_SIZE);
    for (uint32_t left = field_of(part, FILE_COMMAND_COUNT, LITTLE_END_FIRST); left > 0; left--) {
        const struct slice command = {rest.data, field_of(rest, COMMAND_SIZE, LITTLE_END_FIRST)};
        if (command.size / FIELD_SIZE <= COMMAND_SIZE || command.size > rest.size ||
            !read_command(arena, command, file))
            return false;
        rest = slice_after(rest, command.size);
    }
    return true;
}
