#include "daemon/toolchain/windows/pe.h"

#include <string.h>
#include <windows.h>

/* Reads `object` from `offset`. If the file ends too early, zeroes `object` and returns false. */
#define READ_AT(bytes, offset, object) read_at((bytes), (offset), &(object), sizeof(object))

struct image {
    struct slice bytes;
    size_t directories_at;
    size_t sections_at;
    size_t section_count;
};

static bool read_at(struct slice bytes, size_t offset, void *object, size_t size)
{
    memset(object, 0, size);
    if (offset > bytes.size || size > bytes.size - offset)
        return false;
    memcpy(object, bytes.data + offset, size);
    return true;
}

static bool open_image(struct image *image, struct slice bytes)
{
    IMAGE_DOS_HEADER stub;
    IMAGE_NT_HEADERS32 headers;
    if (!READ_AT(bytes, 0, stub) || stub.e_magic != IMAGE_DOS_SIGNATURE ||
        !READ_AT(bytes, (DWORD)stub.e_lfanew, headers) || headers.Signature != IMAGE_NT_SIGNATURE)
        return false;
    const size_t optional_at = (DWORD)stub.e_lfanew + offsetof(IMAGE_NT_HEADERS32, OptionalHeader);
    *image = (struct image){
        .bytes = bytes,
        .directories_at =
            optional_at + (headers.OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC
                               ? offsetof(IMAGE_OPTIONAL_HEADER64, DataDirectory)
                               : offsetof(IMAGE_OPTIONAL_HEADER32, DataDirectory)),
        .sections_at = optional_at + headers.FileHeader.SizeOfOptionalHeader,
        .section_count = headers.FileHeader.NumberOfSections,
    };
    return true;
}

bool pe_is_image(struct slice bytes)
{
    return open_image(&(struct image){0}, bytes);
}

/*
 * Returns the rest of the file from the byte that is loaded at `address`, or an empty slice if
 * nothing is loaded there.
 */
static struct slice bytes_at(const struct image *image, DWORD address)
{
    for (size_t i = 0; i < image->section_count; i++) {
        IMAGE_SECTION_HEADER section;
        READ_AT(image->bytes, image->sections_at + i * sizeof section, section);
        const size_t within = (size_t)address - section.VirtualAddress;
        if (within < section.SizeOfRawData && section.PointerToRawData + within < image->bytes.size)
            return slice_after(image->bytes, section.PointerToRawData + within);
    }
    return SLICE("");
}

/*
 * Adds the DLL names in one import table. The table is an array that ends with an entry whose name
 * has the address 0.
 */
static void add_names(struct arena *arena, const struct image *image, size_t directory,
                      size_t entry_size, size_t name_at, struct strings *names)
{
    IMAGE_DATA_DIRECTORY place;
    READ_AT(image->bytes, image->directories_at + directory * sizeof place, place);
    const struct slice table = bytes_at(image, place.VirtualAddress);
    for (DWORD address; READ_AT(table, name_at, address) && address != 0; name_at += entry_size) {
        struct slice rest = bytes_at(image, address);
        struct slice name;
        if (slice_split(&rest, '\0', &name) && name.size < MAX_PATH)
            VEC_PUSH(arena, names, arena_copy(arena, name).data);
    }
}

struct strings pe_imports(struct arena *arena, struct slice bytes)
{
    struct strings names = {0};
    struct image image;
    if (!open_image(&image, bytes))
        return names;
    add_names(arena, &image, IMAGE_DIRECTORY_ENTRY_IMPORT, sizeof(IMAGE_IMPORT_DESCRIPTOR),
              offsetof(IMAGE_IMPORT_DESCRIPTOR, Name), &names);
    add_names(arena, &image, IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, sizeof(IMAGE_DELAYLOAD_DESCRIPTOR),
              offsetof(IMAGE_DELAYLOAD_DESCRIPTOR, DllNameRVA), &names);
    return names;
}
