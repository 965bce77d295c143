/*
 * Linux sets close-on-exec in the call that makes a descriptor, so a child that another thread
 * starts at that moment cannot inherit the descriptor.
 */
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, MAX_INHERITED_FDS = 1 << 16 };

static int take_pair(int status, const int fds[2], struct handle ends[2])
{
    ends[0] = handle_of_descriptor(fds[0]);
    ends[1] = handle_of_descriptor(fds[1]);
    return status == 0 ? 0 : errno;
}

int descriptor_new_file(struct handle *file)
{
    return descriptor_take(memfd_create("shaderd", MFD_CLOEXEC), file);
}

int descriptor_new_pipe(struct handle ends[2])
{
    int fds[2] = {-1, -1};
    return take_pair(pipe2(fds, O_CLOEXEC), fds, ends);
}

int descriptor_new_socket(struct handle *opened)
{
    return descriptor_take(socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0), opened);
}

int descriptor_new_socket_pair(struct handle ends[2])
{
    int fds[2] = {-1, -1};
    return take_pair(socketpair(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0, fds), fds, ends);
}

int descriptor_accept(int listener, struct handle *accepted)
{
    return descriptor_take(accept4(listener, NULL, NULL, SOCKET_FLAGS), accepted);
}

int descriptor_copy_to(int from, int to)
{
    return dup3(from, to, O_CLOEXEC) >= 0 ? 0 : errno;
}

void descriptor_close_from(int first)
{
    /* Linux has had this call since 5.9. */
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
    for (int fd = first; fd < MAX_INHERITED_FDS; fd++)
        close(fd);
}
