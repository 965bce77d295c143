#include "proto/platform/stream.h"

#include "proto/base/mem.h"
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>

int stream_make_pair(struct handle *ours, struct handle *theirs, bool do_theirs_block)
{
    struct handle ends[2];
    int error = descriptor_new_socket_pair(ends);
    if (error != 0)
        return error;
    if (do_theirs_block)
        fcntl(descriptor_of(ends[1]), F_SETFL, 0);
    *ours = ends[0];
    *theirs = ends[1];
    error = descriptor_lift(ours);
    if (error != 0)
        handle_close(theirs);
    return error;
}

int stream_send(struct stream *stream, const struct slice *parts, size_t count, size_t *sent)
{
    struct iovec vector[IOV_MAX / 4];
    struct msghdr message = {.msg_iov = vector};
    for (size_t i = 0; i < MIN_OF(count, COUNT_OF(vector)); i++)
        vector[message.msg_iovlen++] = (struct iovec){mem_unconst(parts[i].data), parts[i].size};
    const ssize_t done = sendmsg(descriptor_of(stream->handle), &message, MSG_NOSIGNAL);
    *sent = done > 0 ? (size_t)done : 0;
    return done < 0 && errno != EINTR ? errno : 0;
}

int stream_receive(struct stream *stream, char *data, size_t room, size_t *count)
{
    const int error = handle_read(stream->handle, data, room, count);
    return error == 0 && *count == 0 ? EPIPE : error;
}

bool stream_wait(struct stream *stream, enum stream_event event, const struct other_handles *others,
                 int timeout_ms)
{
    const size_t other_count = others != NULL ? others->count : 0;
    struct pollfd fds[1 + STREAM_MAX_OTHERS];
    fds[0] = (struct pollfd){descriptor_of(stream->handle),
                             event == STREAM_READABLE ? POLLIN : POLLOUT, 0};
    for (size_t i = 0; i < other_count; i++)
        fds[1 + i] = (struct pollfd){descriptor_of(others->items[i]), POLLIN, 0};
    poll(fds, (nfds_t)(1 + other_count), timeout_ms);
    return fds[0].revents != 0;
}

void stream_close(struct stream *stream)
{
    handle_close(&stream->handle);
}
