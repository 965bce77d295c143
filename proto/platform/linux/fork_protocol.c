#include "proto/platform/linux/fork_protocol.h"

#include "proto/base/mem.h"

#include <stdio.h>
#include <sys/stat.h>

struct sockaddr_un fork_socket_name(const char *address)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "shaderd-%.*s", FORK_NAME_SIZE, address);
    return name;
}

bool fork_view_read(struct fork_view *view)
{
    static const char *const paths[COUNT_OF(view->root_and_namespaces)] = {
        "/", "/proc/self/ns/mnt", "/proc/self/ns/user", "/proc/self/ns/pid"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0)
            return false;
        view->root_and_namespaces[i].device = status.st_dev;
        view->root_and_namespaces[i].inode = status.st_ino;
    }
    return true;
}
