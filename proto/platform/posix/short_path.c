/* The short path is a symbolic link, in a temporary folder that only this user can enter. */
#include "proto/platform/posix/short_path.h"

#include "proto/platform/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int short_path_open(struct short_path *path, const char *folder)
{
    struct arena arena = {0};
    const char *parent = NULL;
    const char *target = file_real_path(&arena, folder);
    int error = errno;
    if (target != NULL)
        error = file_make_unique_folder(&arena, file_temporary_folder(&arena), &parent);
    if (parent != NULL) {
        snprintf(path->text, sizeof path->text, "%s/link", parent);
        error = symlink(target, path->text) == 0 ? 0 : errno;
    }
    arena_close(&arena);
    return error;
}

void short_path_close(struct short_path *path)
{
    char *last_slash = strrchr(path->text, '/');
    if (last_slash == NULL)
        return;
    unlink(path->text);
    *last_slash = '\0';
    rmdir(path->text);
    path->text[0] = '\0';
}
