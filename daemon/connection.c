#include "daemon/connection.h"

#include "build_config.h"
#include "daemon/inquiry.h"
#include "daemon/ticket.h"
#include "proto/base/log.h"
#include "proto/endpoint.h"

#include <fcntl.h>
#include <stdlib.h>

/* A client forgets its files before they pass the size of one request, and then sends one more. */
enum { MAX_HELD_SIZE = 3 * LIMIT_REQUEST_SIZE };

struct connection {
    struct channel channel;
    struct connections *connections;
    struct list link;
    pid_t pid;
    bool is_greeted;
    bool is_nested;
    struct remote *remote;
    struct arena arena; /* of `contents` */
    struct contents contents;
    size_t held_size;
    struct caller caller;
    struct inquiry *inquiry;
};

static void forget_contents(struct connection *connection)
{
    for (size_t i = 0; i < connection->contents.count; i++)
        blob_release(connection->contents.items[i]);
    arena_close(&connection->arena);
    connection->contents = (struct contents){0};
    connection->held_size = 0;
}

static void on_end(struct channel *channel)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    list_remove(&connection->link);
    channel_close(channel);
    caller_close(&connection->caller);
    if (connection->inquiry != NULL)
        inquiry_abandon(connection->inquiry);
}

static void on_closed(struct channel *channel)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    struct connections *connections = connection->connections;
    forget_contents(connection);
    remote_release(connection->remote);
    free(connection);
    connections->count--;
    connections->on_closed(connections);
}

static void apply_settings(struct services *services, const struct hello *hello)
{
    if (hello->jobs > 0)
        scheduler_set_limit(&services->scheduler, hello->jobs);
    if (hello->max_size > 0)
        services->store.max_size = hello->max_size;
    if (hello->idle_timeout_ms > 0)
        services->idle_timeout_ms = hello->idle_timeout_ms;
}

static bool take_hello(struct connection *connection, struct slice payload)
{
    struct connections *connections = connection->connections;
    struct hello hello;
    const bool is_sound = message_get_hello(payload, &hello);
    if (hello.build[0] != '\0' && !text_equal(hello.build, BUILD_NAME)) {
        frame_put(&connection->channel.output, MESSAGE_RETIRING, SLICE(""));
        on_end(&connection->channel);
        connections->on_stop_wanted(connections, "a client of another build has come");
        return true;
    }
    if (!is_sound)
        return false;
    connection->is_greeted = true;
    connection->is_nested = hello.is_nested;
    struct remote_config remote =
        hello.remote.url != NULL ? hello.remote : connections->default_remote;
    remote.is_read_only |= hello.remote.is_read_only;
    connection->remote = remote_retain(remotes_get(&connections->services->remotes, &remote));
    apply_settings(connections->services, &hello);
    return true;
}

static bool take_content(struct connection *connection, struct slice bytes)
{
    connection->held_size += bytes.size + WIRE_HEADER_SIZE;
    if (connection->held_size > MAX_HELD_SIZE)
        return false;
    VEC_PUSH(&connection->arena, &connection->contents,
             blobs_intern(&connection->connections->services->blobs, bytes));
    return true;
}

static bool take_compile(struct connection *connection, struct slice payload)
{
    if (connection->caller.ticket_count >= LIMIT_REQUESTS_IN_FLIGHT)
        return false;
    uint32_t id = 0;
    struct order *order =
        order_new(connection->connections->services, payload, &connection->contents, &id);
    if (order == NULL)
        return false;
    order->remote = remote_retain(connection->remote);
    order->client_pid = connection->pid;
    order->is_nested = connection->is_nested;
    caller_request(&connection->caller, id, order);
    return true;
}

static bool take_ran(struct connection *connection, struct slice payload)
{
    struct arena arena = {0};
    struct result result;
    uint32_t id = 0;
    const bool is_sound = message_get_ran(payload, &arena, &id, &result);
    if (is_sound)
        caller_ran(&connection->caller, id, &result);
    arena_close(&arena);
    return is_sound;
}

static bool take_query(struct connection *connection, struct slice payload)
{
    struct connections *connections = connection->connections;
    struct query query;
    if (connection->inquiry != NULL || !message_get_query(payload, &query))
        return false;
    inquiry_start(&connection->inquiry, connections->services, &connection->channel, &query);
    if (query.kind == QUERY_STOP) {
        /* This copy is closed by our exit, which is what the client waits for. */
        uv_os_fd_t fd = -1;
        uv_fileno((uv_handle_t *)&connection->channel.pipe, &fd);
        fcntl(fd, F_DUPFD_CLOEXEC, 0);
        on_end(&connection->channel);
        connections->on_stop_wanted(connections, "a client asked");
    }
    return true;
}

static bool take_frame(struct connection *connection, struct frame frame)
{
    if (!connection->is_greeted)
        return frame.type == MESSAGE_HELLO && take_hello(connection, frame.payload);
    switch (frame.type) {
    case MESSAGE_CONTENT:
        return take_content(connection, frame.payload);
    case MESSAGE_FORGET:
        forget_contents(connection);
        return true;
    case MESSAGE_COMPILE:
        return take_compile(connection, frame.payload);
    case MESSAGE_RAN:
        return take_ran(connection, frame.payload);
    case MESSAGE_QUERY:
        return take_query(connection, frame.payload);
    default:
        return false;
    }
}

static void on_frame(struct channel *channel, struct frame frame)
{
    if (!take_frame(CONTAINER_OF(channel, struct connection, channel), frame)) {
        log_printf("a client broke the protocol with a message of type %u", frame.type);
        on_end(channel);
    }
}

static const struct channel_handlers handlers = {on_frame, on_end, on_closed};

void connections_add(struct connections *connections, uv_loop_t *loop, int fd)
{
    struct connection *connection = MEM_NEW(struct connection);
    connection->connections = connections;
    connection->pid = endpoint_peer_pid(fd);
    list_append(&connections->all, &connection->link);
    connections->count++;
    channel_init(&connection->channel, loop, fd, &handlers);
    caller_init(&connection->caller, &connection->channel);
}

void connections_close_silent(struct connections *connections, uint64_t silence_ms)
{
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        struct channel *channel = &connection->channel;
        const uint64_t silent_ms = uv_now(channel->pipe.loop) - channel->active_ms;
        if (connection->caller.ticket_count > 0 || connection->inquiry != NULL ||
            silent_ms < (channel_is_drained(channel) ? silence_ms : LIMIT_STALL_MS))
            continue;
        if (silent_ms >= LIMIT_STALL_MS)
            log_printf("a connection was closed at the stall limit of %d s", LIMIT_STALL_MS / 1000);
        on_end(channel);
    }
}

void connections_close_all(struct connections *connections)
{
    LIST_EACH (link, &connections->all)
        on_end(&CONTAINER_OF(link, struct connection, link)->channel);
}
