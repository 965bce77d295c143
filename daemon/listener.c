#include "daemon/listener.h"

#include "proto/base/mem.h"
#include "proto/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Each waiting client holds its files in our memory, so even with descriptors to spare, stop. */
enum { MAX_CONNECTIONS = 1024 };

/* Half of the descriptors are kept for workers, the store and team caches. */
static size_t connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return (size_t)MIN_OF(files.rlim_cur / 2, (rlim_t)MAX_CONNECTIONS);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct listener *listener = CONTAINER_OF(poll, struct listener, poll);
    const int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            uv_poll_stop(poll);
    } else if (!endpoint_peer_is_us(fd)) {
        close(fd);
    } else {
        if (--listener->room == 0)
            uv_poll_stop(poll);
        listener->on_client(listener, fd);
    }
}

void listener_init(struct listener *listener, uv_loop_t *loop, int fd,
                   void (*on_client)(struct listener *listener, int fd))
{
    *listener = (struct listener){.fd = fd, .room = connection_limit(), .on_client = on_client};
    if (fd >= 0 && uv_poll_init(loop, &listener->poll, fd) != 0)
        file_close(&listener->fd);
    listener_resume(listener);
}

void listener_give_back(struct listener *listener)
{
    listener->room++;
    listener_resume(listener);
}

void listener_resume(struct listener *listener)
{
    if (listener->fd >= 0 && listener->room > 0 && !uv_is_active((uv_handle_t *)&listener->poll))
        uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

bool listener_replace(struct listener *listener, int fd)
{
    if (fd < 0)
        return false;
    /* The handle keeps its descriptor's number, so it need not be closed. */
    uv_poll_stop(&listener->poll);
    const bool is_replaced = dup3(fd, listener->fd, O_CLOEXEC) >= 0;
    close(fd);
    listener_resume(listener);
    return is_replaced;
}

void listener_close(struct listener *listener)
{
    if (listener->fd >= 0)
        uv_close((uv_handle_t *)&listener->poll, NULL);
    file_close(&listener->fd);
}
