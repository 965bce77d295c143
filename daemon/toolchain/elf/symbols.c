#include "daemon/toolchain/symbols.h"

#include "daemon/toolchain/linkage.h"
#include "proto/base/table.h"

#include <link.h>
#include <string.h>

struct section {
    ElfW(Shdr) header; /* zero-filled if there is no such section */
    struct slice bytes;
};

static struct slice part_of(struct slice file, uint64_t offset, uint64_t size)
{
    if (offset > file.size || size > file.size - offset)
        return SLICE("");
    return (struct slice){file.data + offset, (size_t)size};
}

/* Copies the item at `index` of an array. Returns false if the array is too short. */
static bool read_item(struct slice array, size_t index, void *item, size_t size)
{
    const struct slice bytes = part_of(array, index * size, size);
    memcpy(item, bytes.data, bytes.size);
    return bytes.size == size;
}

static bool read_section(struct slice file, size_t index, struct section *section)
{
    ElfW(Ehdr) header = {0};
    *section = (struct section){.bytes = SLICE("")};
    if (!linkage_is_code(file) || !read_item(file, 0, &header, sizeof header) ||
        !read_item(part_of(file, header.e_shoff, header.e_shnum * sizeof section->header), index,
                   &section->header, sizeof section->header))
        return false;
    section->bytes = part_of(file, section->header.sh_offset, section->header.sh_size);
    return true;
}

static struct section find_section(struct slice file, ElfW(Word) type)
{
    struct section section;
    size_t index = 0;
    while (read_section(file, index, &section) && section.header.sh_type != type)
        index++;
    return section;
}

/* Returns the string at `offset` in the string table that `section` links to. */
static struct slice name_in(struct slice file, const struct section *section, uint64_t offset)
{
    struct section names;
    read_section(file, section->header.sh_link, &names);
    if (offset >= names.bytes.size)
        return SLICE("");
    const struct slice rest = slice_after(names.bytes, (size_t)offset);
    return (struct slice){rest.data, strnlen(rest.data, rest.size)};
}

/*
 * Returns whether the library has a constructor or destructor of its own, beyond the one of each
 * that the C runtime adds to every library.
 */
static bool runs_unasked(struct slice file)
{
    return find_section(file, SHT_INIT_ARRAY).bytes.size > sizeof(ElfW(Addr)) ||
           find_section(file, SHT_FINI_ARRAY).bytes.size > sizeof(ElfW(Addr));
}

static bool brings_other_libraries(struct slice file)
{
    const struct section dynamic = find_section(file, SHT_DYNAMIC);
    ElfW(Dyn) entry;
    for (size_t i = 0; read_item(dynamic.bytes, i, &entry, sizeof entry); i++) {
        if (entry.d_tag == DT_NEEDED &&
            !linkage_is_c_library(name_in(file, &dynamic, entry.d_un.d_val)))
            return true;
    }
    return false;
}

bool symbols_may_override(struct slice preload, struct slice code)
{
    const struct section offered = find_section(preload, SHT_DYNSYM);
    const struct section named = find_section(code, SHT_DYNSYM);
    if (offered.bytes.size == 0 || named.bytes.size == 0 || runs_unasked(preload) ||
        brings_other_libraries(preload))
        return true;

    struct table defined = {0};
    ElfW(Sym) symbol;
    for (size_t i = 0; read_item(offered.bytes, i, &symbol, sizeof symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_name != 0)
            table_add(&defined, name_in(preload, &offered, symbol.st_name));
    }
    bool overrides = false;
    for (size_t i = 0; !overrides && read_item(named.bytes, i, &symbol, sizeof symbol); i++)
        overrides = table_get(&defined, name_in(code, &named, symbol.st_name)) != NULL;
    table_close(&defined);
    return overrides;
}
