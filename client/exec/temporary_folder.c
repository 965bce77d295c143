#include "client/exec/temporary_folder.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool temporary_folder_has_room(struct arena *arena, const char *folder)
{
    const char *path = path_resolve(arena, folder, "room");
    const int error = file_write(path, SLICE("\n"), NULL);
    file_remove(path);
    return error == 0;
}

static int make_within(struct arena *arena, const char *parent, const char **folder)
{
    const char *real = file_real_path(arena, parent);
    if (real == NULL)
        return errno;
    /* Compilers treat a backslash as a separator, so the folder's path must not have one. */
    if (strchr(real, '\\') != NULL)
        return EINVAL;
    const char *made = NULL;
    const int error = file_make_unique_folder(arena, real, &made);
    if (error != 0)
        return error;
    if (!temporary_folder_has_room(arena, made)) {
        file_remove_tree(made);
        return ENOSPC;
    }
    *folder = made;
    return 0;
}

int temporary_folder_make(struct arena *arena, const struct setup *setup, const char **folder)
{
    const char *const parents[] = {self_variable("TMPDIR"), file_temporary_folder(arena),
                                   setup->folder};
    int error = ENOENT;
    for (size_t i = 0; error != 0 && i < COUNT_OF(parents); i++) {
        if (parents[i] != NULL)
            error = make_within(arena, parents[i], folder);
    }
    return error;
}
