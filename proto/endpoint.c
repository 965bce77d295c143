#include "proto/endpoint.h"

#include "proto/base/clock.h"
#include "proto/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 4096, HUNG_AFTER_MS = 5000 };

typedef int attach_fn(int fd, const struct sockaddr_un *address);

/* A socket's path may have 107 bytes. A longer one is reached through its folder's descriptor. */
static int open_socket(const char *folder, attach_fn *attach)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    int folder_fd = -1;
    if ((size_t)snprintf(address.sun_path, room, "%s/socket", folder) >= room) {
        folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (folder_fd < 0)
            return -errno;
        snprintf(address.sun_path, room, "/proc/self/fd/%d/socket", folder_fd);
    }
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const int error = fd < 0 ? errno : attach(fd, &address);
    file_close(&folder_fd);
    if (error != 0)
        file_close(&fd);
    return error != 0 ? -error : fd;
}

static int attach_as_client(int fd, const struct sockaddr_un *address)
{
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        return errno;
    return endpoint_peer_is_us(fd) ? 0 : EPERM;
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

int endpoint_connect(const char *folder)
{
    return open_socket(folder, attach_as_client);
}

int endpoint_listen(const char *folder)
{
    return open_socket(folder, attach_as_daemon);
}

int endpoint_lock(const char *folder)
{
    int error = file_make_folders(folder, 0700);
    if (error != 0)
        return -error;
    /* Files that root made there would lock the folder's owner out of their own cache. */
    struct stat status;
    if (geteuid() == 0 && stat(folder, &status) == 0 && status.st_uid != 0)
        return -EPERM;

    struct arena arena = {0};
    int fd = open(path_resolve(&arena, folder, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    error = fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0 ? errno : 0;
    arena_close(&arena);
    if (error != 0) {
        file_close(&fd);
        return -error;
    }
    endpoint_beat(fd);
    return fd;
}

static struct ucred peer_of(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

bool endpoint_peer_is_us(int fd)
{
    return peer_of(fd).uid == geteuid();
}

void endpoint_beat(int lock_fd)
{
    futimens(lock_fd, NULL);
}

static struct stamp stamp_of_lock(const char *folder)
{
    struct arena arena = {0};
    const struct stamp stamp = stamp_of_path(path_resolve(&arena, folder, "lock"));
    arena_close(&arena);
    return stamp;
}

uint64_t endpoint_last_beat_ns(const char *folder)
{
    return stamp_of_lock(folder).modified_ns;
}

bool endpoint_is_beating(const char *folder)
{
    const int64_t beat_ms = (int64_t)(endpoint_last_beat_ns(folder) / 1000000);
    return llabs((int64_t)clock_wall_ms() - beat_ms) < HUNG_AFTER_MS;
}

bool endpoint_is_ours(const char *folder, int lock_fd)
{
    const struct file_id there = stamp_of_lock(folder).id;
    const struct file_id held = stamp_of_fd(lock_fd).id;
    return slice_equal(SLICE_OVER(there), SLICE_OVER(held));
}
