#include "proto/base/path.h"

size_t path_root_size(const char *path)
{
    return path[0] == '/';
}

const char *path_check_name(struct slice name)
{
    (void)name;
    return NULL;
}
