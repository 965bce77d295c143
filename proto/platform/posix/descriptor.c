/* These functions make a descriptor first and set its flags afterwards, as macOS requires. */
#include "proto/platform/posix/descriptor.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SOCKET_BUFFER_SIZE = 256 << 10, MAX_INHERITED_FDS = 1 << 16 };

static int take(int fd, struct handle *handle)
{
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return descriptor_take(fd, handle);
}

static int take_socket(int fd, struct handle *handle)
{
    if (fd >= 0) {
        fcntl(fd, F_SETFL, O_NONBLOCK);
        /* The default on macOS is 8 KiB, which is less than most requests. */
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_SIZE}, sizeof(int));
    }
    return take(fd, handle);
}

int descriptor_new_file(struct handle *file)
{
    struct arena arena = {0};
    char *path = mem_unconst(path_resolve(&arena, file_temporary_folder(&arena), "shaderd-XXXXXX"));
    const int error = take(mkstemp(path), file);
    if (error == 0)
        unlink(path);
    arena_close(&arena);
    return error;
}

int descriptor_new_pipe(struct handle ends[2])
{
    int fds[2] = {-1, -1};
    const int error = pipe(fds) == 0 ? 0 : errno;
    take(fds[0], &ends[0]);
    take(fds[1], &ends[1]);
    return error;
}

int descriptor_new_socket(struct handle *opened)
{
    return take_socket(socket(AF_UNIX, SOCK_STREAM, 0), opened);
}

int descriptor_new_socket_pair(struct handle ends[2])
{
    int fds[2] = {-1, -1};
    const int error = socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0 ? 0 : errno;
    take_socket(fds[0], &ends[0]);
    take_socket(fds[1], &ends[1]);
    return error;
}

int descriptor_accept(int listener, struct handle *accepted)
{
    return take_socket(accept(listener, NULL, NULL), accepted);
}

int descriptor_copy_to(int from, int to)
{
    return dup2(from, to) >= 0 && fcntl(to, F_SETFD, FD_CLOEXEC) == 0 ? 0 : errno;
}

void descriptor_close_from(int first)
{
    for (int fd = first; fd < MAX_INHERITED_FDS; fd++)
        close(fd);
}
