/*
 * All numbers are little-endian, and have 32 bits unless a size is given.
 *
 *   container  ::= "DXBC" hash(16 bytes) version size count offset{count} part*
 *   part       ::= tag(4 bytes) size bytes
 *   debug name ::= "ILDN" size flags(16 bits) length(16 bits) name NUL
 */
#include "client/compilers/dxc/container.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/spirv.h"

#include <string.h>

enum { COUNT_WORD = 7, FIRST_OFFSET_WORD = 8, LENGTH_WORD = 2, NAME_OFFSET = 12 };

const char *dxc_container_debug_name(struct arena *arena, struct slice container)
{
    const size_t count = MIN_OF(spirv_word(container, COUNT_WORD), spirv_word_count(container));
    for (size_t i = 0; i < count; i++) {
        const size_t offset = spirv_word(container, FIRST_OFFSET_WORD + i);
        const struct slice part = slice_after(container, MIN_OF(offset, container.size));
        const size_t length = spirv_word(part, LENGTH_WORD) >> 16;
        if (!slice_starts_with(part, SLICE("ILDN")) || part.size < NAME_OFFSET + length)
            continue;
        const char *name = arena_copy(arena, (struct slice){part.data + NAME_OFFSET, length}).data;
        /*
         * The container may come from a team cache, so the name in it is not trusted. It must not
         * lead to another folder.
         */
        const bool is_plain =
            strpbrk(name, "/\\:") == NULL && text_equal(path_extension(name), "pdb");
        return is_plain ? name : NULL;
    }
    return NULL;
}
