#include "proto/platform/endpoint.h"

#include "proto/base/path.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/peer.h"
#include "proto/platform/posix/short_path.h"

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

static int open_socket(const char *folder, attach_fn *attach, struct handle *opened)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    struct short_path short_path = {0};
    int error = 0;
    *opened = (struct handle){0};
    if ((size_t)snprintf(address.sun_path, room, "%s/socket", folder) >= room) {
        error = short_path_open(&short_path, folder);
        snprintf(address.sun_path, room, "%s/socket", short_path.text);
    }
    if (error == 0)
        error = descriptor_new_socket(opened);
    if (error == 0 && (error = attach(descriptor_of(*opened), &address)) != 0)
        handle_close(opened);
    short_path_close(&short_path);
    return error;
}

static int attach_as_client(int fd, const struct sockaddr_un *address)
{
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        return errno;
    return peer_is_this_user(fd, address->sun_path) ? 0 : EPERM;
}

static int attach_as_daemon(int fd, const struct sockaddr_un *address)
{
    unlink(address->sun_path);
    /* Nobody can connect before listen(), so the socket is never open to other users. */
    if (bind(fd, (const struct sockaddr *)address, sizeof *address) != 0 ||
        chmod(address->sun_path, 0600) != 0 || listen(fd, BACKLOG) != 0)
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
    /* Refuse root in another user's folder, because root's files would lock that user out. */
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
