#include "proto/base/path.h"

#include <string.h>

const char *path_resolve(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || folder[0] == '\0')
        return name;
    return arena_printf(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                        name);
}

const char *path_folder(struct arena *arena, const char *path)
{
    const size_t size = (size_t)(path_name(path) - path);
    return arena_copy(arena, (struct slice){path, size > 1 ? size - 1 : size}).data;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL ? dot + 1 : "";
}

const char *path_normalize(struct arena *arena, const char *path)
{
    VEC(struct slice) parts = {0};
    for (struct slice rest = slice_of(path), part; slice_split(&rest, '/', &part);) {
        const bool can_fold =
            parts.count > 0 && !slice_equal(parts.items[parts.count - 1], SLICE(".."));
        if (can_fold && slice_equal(part, SLICE("..")))
            parts.count--;
        else if (part.size > 0 && !slice_equal(part, SLICE(".")))
            VEC_PUSH(arena, &parts, part);
    }

    struct buf normal = {0};
    buf_puts(&normal, path[0] == '/' ? "/" : "");
    for (size_t i = 0; i < parts.count; i++)
        buf_printf(&normal, "%s%.*s", i > 0 ? "/" : "", SLICE_FORMAT(parts.items[i]));
    return arena_take(arena, &normal).data;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    struct slice to = slice_of(path + 1);
    struct buf way = {0};
    for (struct slice from = slice_of(folder + 1), part; slice_split(&from, '/', &part);) {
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
