#include "proto/base/path.h"
#include "proto/base/mem.h"

#include <string.h>

bool path_is_separator(char character)
{
    return character != '\0' && strchr(path_rules.separators, character) != NULL;
}

const char *path_resolve(struct arena *arena, const char *folder, const char *name)
{
    const size_t root_size = path_root_size(name);
    if (folder[0] == '\0' || root_size >= MAX_OF(MIN_OF(path_root_size(folder), 2), 1))
        return name;
    /* On Windows, a name that starts with one slash is on the folder's drive. */
    size_t size = root_size > 0 ? path_root_size(folder) : strlen(folder);
    size -= path_is_separator(folder[size - 1]);
    return arena_printf(arena, "%.*s%s%s", (int)size, folder, root_size > 0 ? "" : "/", name);
}

const char *path_folder(struct arena *arena, const char *path)
{
    const size_t size = (size_t)(path_name(path) - path);
    return arena_copy(arena, (struct slice){path, size > path_root_size(path) ? size - 1 : size})
        .data;
}

const char *path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !path_is_separator(name[-1]))
        name--;
    return name;
}

const char *path_program_name(struct arena *arena, const char *path)
{
    struct slice name = slice_of(path_fold_case(arena, path_name(path)));
    const struct slice suffix = slice_of(path_rules.program_suffix);
    if (name.size > suffix.size && slice_equal(slice_after(name, name.size - suffix.size), suffix))
        name.size -= suffix.size;
    return arena_copy(arena, name).data;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL ? dot + 1 : "";
}

const char *path_normalize(struct arena *arena, const char *path)
{
    VEC(struct slice) parts = {0};
    const size_t root_size = path_root_size(path);
    for (const char *rest = path + root_size; *rest != '\0'; rest += *rest != '\0') {
        const struct slice part = {rest, strcspn(rest, path_rules.separators)};
        rest += part.size;
        const bool can_fold =
            parts.count > 0 && !slice_equal(parts.items[parts.count - 1], SLICE(".."));
        if (can_fold && slice_equal(part, SLICE("..")))
            parts.count--;
        else if (part.size > 0 && !slice_equal(part, SLICE(".")))
            VEC_PUSH(arena, &parts, part);
    }

    struct buf normal = {0};
    for (size_t i = 0; i < root_size; i++)
        buf_append(&normal, path_is_separator(path[i]) ? SLICE("/") : (struct slice){path + i, 1});
    for (size_t i = 0; i < parts.count; i++)
        buf_printf(&normal, "%s%.*s", i > 0 ? "/" : "", SLICE_FORMAT(parts.items[i]));
    return arena_take(arena, &normal).data;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    const size_t root_size = path_root_size(folder);
    if (!text_starts_any_case(path, arena_copy(arena, (struct slice){folder, root_size}).data))
        return path;
    struct slice to = slice_of(path + root_size);
    struct buf way = {0};
    for (struct slice from = slice_of(folder + root_size), part; slice_split(&from, '/', &part);) {
        struct slice rest = to;
        struct slice other;
        if (way.size == 0 && slice_split(&rest, '/', &other) && slice_equal(part, other))
            to = rest;
        else
            buf_puts(&way, "../");
    }
    buf_append(&way, to);
    return arena_take(arena, &way).data;
}

size_t path_shared_folder_size(const char *a, const char *b, size_t limit)
{
    size_t size = 0;
    for (size_t i = 0; i < limit && a[i] != '\0' && a[i] == b[i]; i++)
        size = path_is_separator(a[i]) ? i + 1 : size;
    return size;
}
