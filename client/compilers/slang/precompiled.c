#include "client/compilers/slang/precompiled.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/table.h"
#include "proto/limits.h"
#include "proto/spirv.h"

#include <string.h>

/* A RIFF chunk starts with a tag and a size. Slang aligns each chunk to eight bytes. */
enum { WORD_SIZE = 4, HEADER_SIZE = 8, ALIGNMENT = 8 };

bool slang_is_precompiled(struct slice bytes)
{
    return slice_starts_with(bytes, SLICE("RIFF")) && memchr(bytes.data, '\0', bytes.size) != NULL;
}

/* Reads a string that starts with its 32-bit length. Returns "" if it could not be a path. */
static struct slice read_counted_text(struct slice bytes)
{
    const size_t size = spirv_word(bytes, 0);
    if (bytes.size < WORD_SIZE || size > MIN_OF(bytes.size - WORD_SIZE, (size_t)LIMIT_PATH_SIZE))
        return SLICE("");
    const struct slice text = {bytes.data + WORD_SIZE, size};
    return memchr(text.data, '\0', size) == NULL ? text : SLICE("");
}

/* The list "fdep" has a chunk "str " for each source, and comes before the module's code. */
static void add_dependencies(struct slang_scan *scan, struct arena *arena, struct slice bytes)
{
    const char *list = slice_find(bytes, SLICE("fdep\0\0\0\0str "));
    if (list == NULL)
        return;
    struct slice rest = slice_after(bytes, (size_t)(list - bytes.data) + ALIGNMENT);
    while (slice_starts_with(rest, SLICE("str "))) {
        const struct slice path = read_counted_text(slice_after(rest, WORD_SIZE));
        VEC_PUSH(arena, &scan->references,
                 (struct slang_reference){SLANG_DEPENDENCY, arena_copy(arena, path).data});
        const size_t size = (HEADER_SIZE + path.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        rest = slice_after(rest, MIN_OF(size, rest.size));
    }
}

/*
 * Returns the file name up to its first dot, with "-" for each "_". A module's name and the path of
 * its file give the same stem.
 */
static struct slice stem_of(struct arena *arena, const char *path)
{
    const char *name = path_name(path);
    return arena_replace(arena, (struct slice){name, strcspn(name, ".")}, SLICE("_"), SLICE("-"));
}

/*
 * The module's syntax tree holds every name as a length and a string, and the imports are among
 * those names. A name counts as an import if it has the same stem as one of the dependencies.
 */
static void add_imports(struct slang_scan *scan, struct arena *arena, struct slice bytes)
{
    struct arena scratch = {0};
    struct table stems = {0};
    struct table seen = {0};
    for (size_t i = 1; i < scan->references.count; i++)
        table_add(&stems, stem_of(&scratch, scan->references.items[i].name));
    for (; stems.count > 0 && bytes.size > WORD_SIZE; bytes = slice_after(bytes, WORD_SIZE)) {
        const struct slice text = read_counted_text(bytes);
        if (text.size == 0 || text.data[0] < ' ' || !table_add(&seen, text))
            continue;
        const char *name = arena_copy(&scratch, text).data;
        if (table_get(&stems, stem_of(&scratch, name)) != NULL)
            VEC_PUSH(arena, &scan->references,
                     (struct slang_reference){SLANG_IMPORT, arena_text(arena, name)});
    }
    table_close(&stems);
    table_close(&seen);
    arena_close(&scratch);
}

struct slang_scan slang_precompiled_scan(struct arena *arena, struct slice bytes)
{
    struct slang_scan scan = {.common.is_doubtful = true};
    add_dependencies(&scan, arena, bytes);
    const char *tree = slice_find(bytes, SLICE("ast "));
    if (tree != NULL)
        add_imports(&scan, arena,
                    slice_after(bytes, (size_t)(tree - bytes.data) / WORD_SIZE * WORD_SIZE));
    return scan;
}
