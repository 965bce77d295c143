#include "daemon/connection.h"

#include "build_config.h"
#include "daemon/executors/client_executor.h"
#include "daemon/queue/queues.h"
#include "daemon/reports/query.h"
#include "daemon/request/pipeline.h"
#include "daemon/system.h"
#include "proto/platform/log.h"

#include <stdlib.h>

/*
 * The most file content that one connection may hold. A client sends FORGET before the files that
 * it has sent exceed the size limit of one request, so a correct client stays well below this
 * limit.
 */
enum { MAX_HELD_SIZE = 3 * LIMIT_REQUEST_SIZE };

/*
 * A client with open requests is pinged, and later counts as suspended, once it has been silent for
 * this many calls of connections_check_presence().
 */
enum { CHECKS_UNTIL_PING = 2, CHECKS_UNTIL_SUSPENDED = 5 };

#define FREER_CLIENT "a less restricted client has come"

struct connection {
    struct channel channel;
    struct connections *connections;
    struct list link;
    uint64_t id;
    bool is_greeted;
    bool has_compiled;
    struct hello hello;
    struct arena hello_arena;
    unsigned silent_checks;
    struct remote *remote;
    struct queue *queue; /* set at the first compile */
    struct arena arena;  /* holds `contents` */
    struct contents contents;
    size_t held_size;
    struct client_executor executor;
    struct client_pipelines pipelines;
    struct pending_query *query;
};

static void forget_contents(struct connection *connection)
{
    for (size_t i = 0; i < connection->contents.count; i++)
        content_release(connection->contents.items[i]);
    arena_close(&connection->arena);
    connection->contents = (struct contents){0};
    connection->held_size = 0;
}

static void on_end(struct channel *channel)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    list_remove(&connection->link);
    channel_close(channel);
    pipelines_close(&connection->pipelines);
    if (connection->query != NULL)
        query_abandon(connection->query);
}

static void on_closed(struct channel *channel)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    struct connections *connections = connection->connections;
    forget_contents(connection);
    remote_release(connection->remote);
    arena_close(&connection->hello_arena);
    free(connection);
    connections->count--;
    connections->on_closed(connections);
    if (connections->count == 0 && connections->has_met_freer_client)
        connections->on_stop_wanted(connections, FREER_CLIENT);
}

/* Tells the client to start another daemon, and makes this daemon exit once its work is done. */
static void retire(struct connection *connection, const char *reason)
{
    frame_put(&connection->channel.output, MESSAGE_RETIRING, SLICE(""));
    on_end(&connection->channel);
    connection->connections->on_stop_wanted(connection->connections, reason);
}

static bool take_hello(struct connection *connection, struct slice payload)
{
    struct connections *connections = connection->connections;
    struct hello hello;
    const bool is_well_formed =
        message_get_hello(arena_copy(&connection->hello_arena, payload), &hello);
    if (hello.build[0] != '\0' && !text_equal(hello.build, BUILD_NAME)) {
        retire(connection, "a client of another build has come");
        return true;
    }
    if (!is_well_formed)
        return false;
    connection->is_greeted = true;
    connection->hello = hello;
    struct remote_config remote =
        hello.remote.url != NULL ? hello.remote : connections->default_remote;
    remote.is_read_only |= hello.remote.is_read_only;
    connection->remote = remote_retain(remotes_get(&connections->services->remotes, &remote));
    return true;
}

static bool take_content(struct connection *connection, struct slice bytes)
{
    connection->held_size += bytes.size + WIRE_HEADER_SIZE;
    if (connection->held_size > MAX_HELD_SIZE)
        return false;
    VEC_PUSH(&connection->arena, &connection->contents,
             content_table_intern(&connection->connections->services->content_table, bytes));
    return true;
}

/*
 * Returns the client's queue. The first call connects to Redis, so call this function only when a
 * client needs the queue.
 */
static struct queue *find_queue(const struct connection *connection)
{
    struct connections *connections = connection->connections;
    const struct queue_config *own = &connection->hello.queue;
    return queues_get(connections->services->queues,
                      own->url != NULL ? own : &connections->default_queue);
}

/*
 * Applies a client's settings at its first compile. Returns false if the daemon should retire
 * instead, so that the client can start a less restricted daemon.
 */
static bool admit(struct connection *connection)
{
    struct services *daemon = connection->connections->services;
    if (connection->connections->is_replaceable &&
        process_context_is_less_restricted(&connection->hello.process_context,
                                           &daemon->process_context)) {
        if (scheduler_is_idle(&daemon->scheduler))
            return false;
        /*
         * Retiring now would leave new clients without the cache until the running jobs had
         * finished, so retire later.
         */
        connection->connections->has_met_freer_client = true;
    }
    services_configure(daemon, &connection->hello);
    connection->queue = find_queue(connection);
    connection->has_compiled = true;
    return true;
}

static bool take_compile(struct connection *connection, struct slice payload)
{
    if (connection->pipelines.count >= LIMIT_OPEN_REQUESTS)
        return false;
    if (!connection->has_compiled && !admit(connection)) {
        retire(connection, FREER_CLIENT);
        return true;
    }
    struct keyed_request *keyed =
        keyed_request_new(connection->connections->services, payload, &connection->contents,
                          connection->channel.read_us);
    if (keyed == NULL)
        return false;
    keyed->client_id = connection->id;
    keyed->remote = remote_retain(connection->remote);
    keyed->queue = connection->queue;
    keyed->dedupe_mode = connection->hello.dedupe_mode;
    keyed->is_nested = connection->hello.is_nested;
    pipelines_start(&connection->pipelines, keyed);
    return true;
}

static bool take_untouched(struct connection *connection, struct slice payload)
{
    struct wire_reader reader = {.rest = payload};
    const char *reason = wire_get_text(&reader);
    if (wire_finished(&reader))
        stats_add_passthrough(&connection->connections->services->stats, reason);
    return wire_finished(&reader);
}

static bool take_seen(struct connection *connection, struct slice payload)
{
    uint32_t id = 0;
    struct hash stamps;
    const bool is_well_formed = message_get_seen(payload, &id, &stamps);
    if (is_well_formed)
        pipelines_take_seen(&connection->pipelines, id, stamps);
    return is_well_formed;
}

static bool take_query(struct connection *connection, struct slice payload)
{
    struct connections *connections = connection->connections;
    struct query query;
    if (connection->query != NULL || !message_get_query(payload, &query))
        return false;
    if (query.kind == QUERY_GC)
        services_configure(connections->services,
                           &(struct hello){.max_size = connection->hello.max_size});
    const struct query_client client = {
        .channel = &connection->channel,
        .dedupe_mode = connection->hello.dedupe_mode,
        .preload = connection->hello.process_context.preload,
        .remote = connection->remote,
        .queue = query.kind == QUERY_STATUS ? find_queue(connection) : NULL,
    };
    query_start(&connection->query, connections->services, &client, &query);
    if (query.kind == QUERY_STOP) {
        /* The client waits for the connection to end, so keep it open until the daemon exits. */
        system_keep_open(&connection->channel.pipe);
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
        return client_executor_take_ran(&connection->executor, frame.payload);
    case MESSAGE_SEEN:
        return take_seen(connection, frame.payload);
    case MESSAGE_CANCEL:
        pipelines_cancel(&connection->pipelines, message_get_id(frame.payload));
        return true;
    case MESSAGE_UNTOUCHED:
        return take_untouched(connection, frame.payload);
    case MESSAGE_PONG:
        return true;
    case MESSAGE_QUERY:
        return take_query(connection, frame.payload);
    default:
        return false;
    }
}

static void on_frame(struct channel *channel, struct frame frame)
{
    struct connection *connection = CONTAINER_OF(channel, struct connection, channel);
    connection->silent_checks = 0;
    pipelines_set_suspended(&connection->pipelines, false);
    if (!take_frame(connection, frame)) {
        log_printf("a client broke the protocol with a message of type %u", frame.type);
        on_end(channel);
    }
}

static const struct channel_handlers handlers = {on_frame, on_end, on_closed};

void connections_add(struct connections *connections, uv_loop_t *loop, struct handle stream)
{
    struct connection *connection = MEM_NEW(struct connection);
    connection->connections = connections;
    connection->id = ++connections->last_id;
    list_append(&connections->all, &connection->link);
    connections->count++;
    channel_init(&connection->channel, loop, stream, &handlers);
    client_executor_init(&connection->executor, &connection->channel,
                         &connections->services->fork_servers);
    pipelines_init(&connection->pipelines, &connection->channel, &connection->executor.executor,
                   &connection->hello.process_context);
}

void connections_close_silent(struct connections *connections, uint64_t silence_ms)
{
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        struct channel *channel = &connection->channel;
        const uint64_t silent_ms = uv_now(channel->pipe.loop) - channel->active_ms;
        if (connection->pipelines.count > 0 || connection->query != NULL ||
            silent_ms < (channel_is_drained(channel) ? silence_ms : LIMIT_STALL_MS))
            continue;
        if (silent_ms >= LIMIT_STALL_MS)
            log_printf("a connection was closed at the stall limit of %d s", LIMIT_STALL_MS / 1000);
        on_end(channel);
    }
}

/*
 * The check uses a ping and not the state of the client's process, because that process may be in
 * another namespace, or may be frozen without being stopped.
 */
void connections_check_presence(struct connections *connections)
{
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (connection->pipelines.count == 0)
            continue;
        if (++connection->silent_checks == CHECKS_UNTIL_PING) {
            frame_put(&connection->channel.output, MESSAGE_PING, SLICE(""));
            channel_flush(&connection->channel);
        } else if (connection->silent_checks >= CHECKS_UNTIL_SUSPENDED) {
            pipelines_set_suspended(&connection->pipelines, true);
        }
    }
}

void connections_close_suspended(struct connections *connections)
{
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (connection->pipelines.is_suspended)
            on_end(&connection->channel);
    }
}

void connections_close_all(struct connections *connections)
{
    LIST_EACH (link, &connections->all)
        on_end(&CONTAINER_OF(link, struct connection, link)->channel);
}
