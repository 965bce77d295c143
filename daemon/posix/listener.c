#include "daemon/listener.h"

#include "proto/base/mem.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/peer.h"
#include "proto/platform/resources.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Each waiting client's files take up the daemon's memory, so connections are limited even when
 * there are descriptors to spare.
 */
enum { MAX_CONNECTIONS = 1024 };

struct listener_state {
    uv_poll_t poll;
    int fd;
    struct listener *listener;
};

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct listener *listener = CONTAINER_OF(poll, struct listener_state, poll)->listener;
    struct handle client;
    const int error = descriptor_accept(listener->state->fd, &client);
    if (error != 0) {
        if (error != EAGAIN && error != EINTR && error != ECONNABORTED)
            uv_poll_stop(poll);
    } else if (!peer_is_this_user(descriptor_of(client), NULL)) {
        handle_close(&client);
    } else {
        if (--listener->room == 0)
            uv_poll_stop(poll);
        listener->on_client(listener, client);
    }
}

void listener_init(struct listener *listener, uv_loop_t *loop, struct handle socket,
                   void (*on_client)(struct listener *listener, struct handle stream))
{
    /* Half of the descriptors are kept for workers, the store and team caches. */
    const uint64_t room = resources_handle_limit().soft / 2;
    *listener = (struct listener){.room = (size_t)MIN_OF(room, (uint64_t)MAX_CONNECTIONS),
                                  .on_client = on_client};
    struct listener_state *state = MEM_NEW(struct listener_state);
    *state = (struct listener_state){.fd = descriptor_of(socket), .listener = listener};
    if (state->fd >= 0 && uv_poll_init(loop, &state->poll, state->fd) == 0) {
        listener->state = state;
    } else {
        handle_close(&socket);
        free(state);
    }
    listener_resume(listener);
}

void listener_give_back(struct listener *listener)
{
    listener->room++;
    listener_resume(listener);
}

void listener_resume(struct listener *listener)
{
    if (listener->state != NULL && listener->room > 0 &&
        !uv_is_active((uv_handle_t *)&listener->state->poll))
        uv_poll_start(&listener->state->poll, UV_READABLE, on_readable);
}

bool listener_replace(struct listener *listener, struct handle socket)
{
    /* The new socket takes the old descriptor's number, so the poll handle need not be closed. */
    uv_poll_stop(&listener->state->poll);
    const bool is_replaced = descriptor_copy_to(descriptor_of(socket), listener->state->fd) == 0;
    handle_close(&socket);
    listener_resume(listener);
    return is_replaced;
}

static void on_closed(uv_handle_t *poll)
{
    free(CONTAINER_OF(poll, struct listener_state, poll));
}

void listener_close(struct listener *listener)
{
    if (listener->state == NULL)
        return;
    uv_close((uv_handle_t *)&listener->state->poll, on_closed);
    close(listener->state->fd);
    listener->state = NULL;
}
