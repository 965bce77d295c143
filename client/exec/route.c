#include "client/exec/route.h"

#include "proto/platform/log.h"
#include "proto/platform/resources.h"
#include "proto/platform/self.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_DEATHS = 3,
    /*
     * This limit is higher, because a daemon that another client started may be killed whenever
     * that client's PID namespace ends.
     */
    MAX_LOSSES = 16,
    /* In a sandbox's PID namespace, the command is process 1, or 2 if an init process starts it. */
    LAST_PID_OF_A_SANDBOX = 2,
};

void route_init(struct route *route, const struct setup *setup)
{
    const bool is_disabled = settings_is_on(&setup->settings, SETTING_DISABLE);
    *route = (struct route){.setup = setup, .kind = is_disabled ? ROUTE_PRIVATE : ROUTE_SHARED};
    connection_init(&route->connection);
}

static void clear_sent(struct route *route)
{
    table_close(&route->sent);
    arena_close(&route->sent_arena);
    route->sent_size = 0;
}

void route_close(struct route *route)
{
    connection_close(&route->connection);
    clear_sent(route);
}

void route_fail(struct route *route, enum connection_status status, const char *problem)
{
    log_printf("%s", problem);
    snprintf(route->problem, sizeof route->problem, "%s", problem);
    route->deaths += route->connection.has_started_daemon;
    route_close(route);
    if (status == CONNECTION_LOST && ++route->losses < MAX_LOSSES && route->deaths < MAX_DEATHS)
        return;
    route->kind = route->kind == ROUTE_SHARED ? ROUTE_PRIVATE : ROUTE_DIRECT;
    route->losses = route->deaths = 0;
}

void route_open(struct route *route)
{
    while (route->kind != ROUTE_DIRECT && !handle_is_open(route->connection.stream.handle)) {
        const int error = route->kind == ROUTE_SHARED
                              ? connection_open_shared(&route->connection, route->setup)
                              : connection_open_private(&route->connection, route->setup);
        route->awaits_storing |= route->connection.has_started_daemon;
        if (error != 0) {
            char problem[sizeof route->problem];
            snprintf(problem, sizeof problem, "cannot start the daemon: %s", strerror(error));
            route_fail(route, CONNECTION_HUNG, problem);
        }
    }
}

/*
 * Returns whether the client must stop the daemon before the client's sandbox ends. The end of the
 * sandbox would kill the daemon, whereas a daemon that is told to stop finishes its uploads first.
 */
static bool must_stop_daemon(const struct route *route)
{
    return route->connection.has_started_daemon && route->setup->ends_soon &&
           settings_text(&route->setup->settings, SETTING_REMOTE) != NULL &&
           self_id() <= LAST_PID_OF_A_SANDBOX;
}

void route_commit(struct route *route)
{
    struct daemon_connection *connection = &route->connection;
    const bool awaits_storing = route->awaits_storing && route->kind == ROUTE_SHARED &&
                                handle_is_open(connection->stream.handle);
    route->awaits_storing = false;
    if (!awaits_storing || !resources_may_end_with_sandbox())
        return;
    const bool stops = must_stop_daemon(route);
    struct buf frames = {0};
    message_put_query(&frames, &(struct query){.kind = stops ? QUERY_STOP : QUERY_COMMIT,
                                               .toolchain = route->setup->toolchain});
    connection_queue(connection, &frames);
    enum connection_status status = connection_flush(connection);
    /* A daemon that stops closes the connection once it is done. */
    for (struct frame frame;
         status == CONNECTION_SOUND && (!connection_next(connection, &frame) || stops);)
        status = connection_wait(connection, NULL, -1);
    if (status != CONNECTION_SOUND)
        route_close(route);
}

void route_forget(struct route *route)
{
    if (route->sent.count > 0)
        connection_queue_frame(&route->connection, MESSAGE_FORGET, SLICE(""));
    clear_sent(route);
}

static void send_content(struct route *route, struct content *content)
{
    const uintptr_t address = (uintptr_t)content;
    uint32_t *id = table_get(&route->sent, SLICE_OVER(address));
    if (id == NULL) {
        id = ARENA_NEW(&route->sent_arena, uint32_t, 1);
        *id = (uint32_t)route->sent.count;
        table_put(&route->sent, SLICE_OVER(address), id);
        route->sent_size += content->bytes.size + WIRE_HEADER_SIZE;
        connection_queue_frame(&route->connection, MESSAGE_CONTENT, content->bytes);
    }
    content->id = *id;
}

void route_send(struct route *route, const struct task *task)
{
    if (route->sent_size > LIMIT_REQUEST_SIZE)
        route_forget(route);
    for (size_t i = 0; i < task->request.files.count; i++)
        send_content(route, task->request.files.items[i].content);
    struct buf frames = {0};
    message_put_compile(&frames, task->id, &task->request);
    connection_queue(&route->connection, &frames);
}

void route_count_untouched(const struct setup *setup, const char *reason)
{
    struct daemon_connection connection;
    connection_init(&connection);
    if (connection_open_shared(&connection, setup) == 0) {
        struct buf payload = {0};
        wire_put_text(&payload, reason);
        connection_queue_frame(&connection, MESSAGE_UNTOUCHED, buf_slice(&payload));
        connection_flush(&connection);
        buf_close(&payload);
    }
    connection_close(&connection);
}
