#include "proto/platform/posix/short_path.h"

#include "proto/platform/posix/descriptor.h"

#include <fcntl.h>
#include <stdio.h>

int short_path_open(struct short_path *path, const char *folder)
{
    const int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const int error = descriptor_take(fd, &path->folder);
    snprintf(path->text, sizeof path->text, "/proc/self/fd/%d", fd);
    return error;
}

void short_path_close(struct short_path *path)
{
    handle_close(&path->folder);
}
