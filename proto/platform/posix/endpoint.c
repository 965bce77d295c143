#include "proto/platform/endpoint.h"

#include "proto/base/path.h"
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 4096 };

typedef int attach_fn(int fd, const struct sockaddr_un *address);

/* A socket's path may have 107 bytes. A longer one is reached through its folder's descriptor. */
static int open_socket(const char *folder, attach_fn *attach, struct handle *opened)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    struct handle way = {0};
    *opened = way;
    if ((size_t)snprintf(address.sun_path, room, "%s/socket", folder) >= room) {
        if (descriptor_take(open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC), &way) != 0)
            return errno;
        snprintf(address.sun_path, room, "/proc/self/fd/%d/socket", descriptor_of(way));
    }
    int error =
        descriptor_take(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), opened);
    if (error == 0 && (error = attach(descriptor_of(*opened), &address)) != 0)
        handle_close(opened);
    handle_close(&way);
    return error;
}

static int attach_as_client(int fd, const struct sockaddr_un *address)
{
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        return errno;
    return descriptor_peer_is_us(fd) ? 0 : EPERM;
}

static int attach_as_daemon(int fd, const struct sockaddr_un *address)
{
    unlink(address->sun_path);
    /* The file takes its mode from the descriptor, so it is never open to others. */
    if (fchmod(fd, 0600) != 0 || bind(fd, (const struct sockaddr *)address, sizeof *address) != 0 ||
        listen(fd, BACKLOG) != 0)
        return errno;
    return 0;
}

int endpoint_connect(const char *folder, struct handle *stream)
{
    const int error = open_socket(folder, attach_as_client, stream);
    return error != 0 ? error : descriptor_lift(stream);
}

int endpoint_listen(const char *folder, struct handle *listener)
{
    return open_socket(folder, attach_as_daemon, listener);
}

int endpoint_lock(const char *folder, struct handle *lock)
{
    *lock = (struct handle){0};
    int error = file_make_folders(folder, FOLDER_PRIVATE);
    if (error != 0)
        return error;
    /* Files that root made there would lock the folder's owner out of their own cache. */
    struct stat status;
    if (geteuid() == 0 && stat(folder, &status) == 0 && status.st_uid != 0)
        return EPERM;

    struct arena arena = {0};
    const int fd = open(path_resolve(&arena, folder, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    error = descriptor_take(fd, lock) != 0 || flock(fd, LOCK_EX | LOCK_NB) != 0 ? errno : 0;
    arena_close(&arena);
    if (error != 0)
        handle_close(lock);
    else
        endpoint_beat(*lock);
    return error;
}

void endpoint_beat(struct handle lock)
{
    futimens(descriptor_of(lock), NULL);
}
