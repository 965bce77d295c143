#include "client/sets/outputs/file_names.h"

#include "proto/base/path.h"

#include <string.h>

static const char *describe_both(struct arena *arena, struct slice name)
{
    return arena_printf(arena, "'%.*s' would be both a file and a folder of the output",
                        SLICE_FORMAT(name));
}

const char *file_names_add(struct file_names *names, struct arena *arena, const char *name)
{
    const char *folded = path_fold_case(arena, name);
    if (!table_add(&names->files, slice_of(folded)))
        return arena_printf(arena, "the file '%s' would be written twice", name);
    if (table_get(&names->folders, slice_of(folded)) != NULL)
        return describe_both(arena, slice_of(name));
    for (const char *slash = strchr(folded, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        const struct slice folder = {folded, (size_t)(slash - folded)};
        if (table_get(&names->files, folder) != NULL)
            return describe_both(arena, folder);
        table_add(&names->folders, folder);
    }
    return NULL;
}

void file_names_close(struct file_names *names)
{
    table_close(&names->files);
    table_close(&names->folders);
}
