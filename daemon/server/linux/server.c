#include "daemon/server/server.h"

#include "daemon/server/linux/port.h"
#include "daemon/server/routes.h"
#include "daemon/signals.h"
#include "daemon/system.h"
#include "proto/base/path.h"
#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "proto/platform/log.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    TICK_MS = 1000,
    DRAIN_TICK_MS = 10,
    /* The time allowed for a request, and for the first headers of a new connection. */
    REQUEST_MS = 10000,
    /* The time allowed from the end of one request to the last header of the next. */
    KEEP_ALIVE_MS = 30000,
    /* A request's deadline is extended by one millisecond for every MIN_BYTES_PER_MS body bytes. */
    MIN_BYTES_PER_MS = 64,
    /* A transfer that is silent for this long is closed if another transfer needs its memory. */
    STALL_MS = 500,
    MAX_CONNECTIONS = 20000,
    SPARE_DESCRIPTORS = 32,
    MAX_PEM_SIZE = 1 << 20,
};

struct server {
    uv_loop_t loop;
    struct arena arena;
    struct routes routes;
    struct port port;
    struct MHD_Daemon *http;
    uv_poll_t poll;
    uv_idle_t idle; /* active while libmicrohttpd has work that no socket event will announce */
    uv_timer_t timer;
    struct signals signals;
    struct list peers;
};

/*
 * A connection and its deadline. The server keeps its own deadline because every byte that moves
 * resets libmicrohttpd's timeout.
 */
struct peer {
    struct list link;
    int fd;
    uint64_t deadline_ms;
    struct http_request *request; /* null between requests */
};

static struct peer *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    struct server *server = context;
    struct peer *peer = *slot;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        server->routes.metrics.values[METRIC_CONNECTIONS]--;
        list_remove(&peer->link);
        free(peer);
        return;
    }
    server->routes.metrics.values[METRIC_CONNECTIONS]++;
    *slot = peer = MEM_NEW(struct peer);
    peer->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    peer->deadline_ms = uv_now(&server->loop) + REQUEST_MS;
    list_append(&server->peers, &peer->link);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **slot)
{
    (void)version;
    struct server *server = context;
    struct peer *peer = peer_of(connection);
    if (*slot == NULL) {
        *slot = peer->request = routes_begin(&server->routes, connection);
        peer->deadline_ms = uv_now(&server->loop) + REQUEST_MS;
    }
    const struct slice part = {data, *size};
    *size = 0;
    return routes_continue(peer->request, method, url, part);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode code)
{
    (void)code;
    struct server *server = context;
    struct peer *peer = peer_of(connection);
    if (peer->request != NULL)
        routes_end(peer->request);
    *slot = peer->request = NULL;
    peer->deadline_ms = uv_now(&server->loop) + KEEP_ALIVE_MS;
}

static void on_idle(uv_idle_t *idle)
{
    struct server *server = CONTAINER_OF(idle, struct server, idle);
    MHD_run(server->http);
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    if (MHD_get_timeout(server->http, &timeout_ms) == MHD_YES && timeout_ms == 0)
        uv_idle_start(idle, on_idle);
    else
        uv_idle_stop(idle);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    on_idle(&CONTAINER_OF(poll, struct server, poll)->idle);
}

static void on_resumed(struct routes *routes)
{
    uv_idle_start(&CONTAINER_OF(routes, struct server, routes)->idle, on_idle);
}

/*
 * Returns whether the request holds a body in memory, and its connection has moved no data for
 * `for_ms`. This asks the kernel, because libmicrohttpd does not report when it last sent a byte.
 */
static bool has_stalled(const struct peer *peer, uint32_t for_ms)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    return peer->request != NULL && routes_waits_for_peer(peer->request) &&
           getsockopt(peer->fd, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
           MIN_OF(info.tcpi_last_data_sent, info.tcpi_last_data_recv) >= for_ms;
}

static void time_out(struct server *server, struct peer *peer)
{
    server->routes.metrics.values[METRIC_TIMEOUTS]++;
    peer->deadline_ms = INT64_MAX;
    if (peer->request != NULL)
        routes_uncount_memory(peer->request);
    shutdown(peer->fd, SHUT_RDWR);
}

static void on_memory_short(struct routes *routes, size_t target)
{
    struct server *server = CONTAINER_OF(routes, struct server, routes);
    LIST_EACH (link, &server->peers) {
        struct peer *peer = CONTAINER_OF(link, struct peer, link);
        if (routes->buffered_size > target && has_stalled(peer, STALL_MS))
            time_out(server, peer);
    }
}

static void close_overdue(uv_timer_t *timer)
{
    struct server *server = CONTAINER_OF(timer, struct server, timer);
    LIST_EACH (link, &server->peers) {
        struct peer *peer = CONTAINER_OF(link, struct peer, link);
        const size_t earned_ms =
            peer->request != NULL ? routes_transferred(peer->request) / MIN_BYTES_PER_MS : 0;
        if (uv_now(timer->loop) > peer->deadline_ms + earned_ms || has_stalled(peer, KEEP_ALIVE_MS))
            time_out(server, peer);
    }
}

static void on_drain_tick(uv_timer_t *timer)
{
    struct server *server = CONTAINER_OF(timer, struct server, timer);
    close_overdue(timer);
    if (server->routes.request_count > 0)
        return;
    uv_close((uv_handle_t *)&server->poll, NULL);
    uv_close((uv_handle_t *)&server->idle, NULL);
    uv_close((uv_handle_t *)timer, NULL);
    MHD_stop_daemon(server->http);
    monitor_close(&server->routes.monitor);
    signals_close(&server->signals);
    store_close(&server->routes.store);
}

static void on_signal(struct signals *signals)
{
    struct server *server = CONTAINER_OF(signals, struct server, signals);
    log_printf("stopping: it was sent a signal");
    system_notify("STOPPING=1");
    MHD_quiesce_daemon(server->http);
    port_close(&server->port);
    uv_timer_start(&server->timer, on_drain_tick, 0, DRAIN_TICK_MS);
}

static const char *read_pem(struct arena *arena, const char *path, enum MHD_OPTION option,
                            struct MHD_OptionItem *item)
{
    struct slice text = {0};
    const int error = file_read(arena, path, MAX_PEM_SIZE, &text);
    *item = (struct MHD_OptionItem){option, 0, mem_unconst(text.data)};
    return error != 0 ? arena_printf(arena, "cannot read %s: %s", path, strerror(error)) : NULL;
}

static unsigned connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)MIN_OF(files.rlim_cur - MIN_OF(files.rlim_cur / 2, SPARE_DESCRIPTORS),
                            MAX_CONNECTIONS);
}

static const char *start_http(struct server *server, const struct server_options *options)
{
    struct MHD_OptionItem tls[3] = {{MHD_OPTION_END, 0, NULL}};
    const bool uses_tls = options->tls_key_file != NULL;
    const char *problem = uses_tls ? read_pem(&server->arena, options->tls_key_file,
                                              MHD_OPTION_HTTPS_MEM_KEY, &tls[0])
                                   : NULL;
    if (uses_tls && problem == NULL)
        problem = read_pem(&server->arena, options->tls_certificate_file, MHD_OPTION_HTTPS_MEM_CERT,
                           &tls[1]);
    if (problem == NULL && listen(server->port.fd, SOMAXCONN) != 0)
        problem = arena_printf(&server->arena, "cannot listen on %s: %s", server->port.name,
                               strerror(errno));
    if (problem != NULL)
        return problem;
    server->http = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME | (uses_tls ? MHD_USE_TLS : 0), 0,
        NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, server->port.fd,
        MHD_OPTION_CONNECTION_LIMIT, connection_limit(), MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_ARRAY,
        tls, MHD_OPTION_END);
    if (server->http == NULL)
        return uses_tls ? "cannot start TLS: the certificate and its key must be PEM files that "
                          "belong together"
                        : "cannot start the HTTP server";
    log_printf("listening on %s://%s", uses_tls ? "https" : "http", server->port.name);
    return NULL;
}

static const char *check_access(struct server *server, const struct server_options *options)
{
    struct tokens *tokens = &server->routes.tokens;
    const char *problem = NULL;
    if ((options->tls_key_file == NULL) != (options->tls_certificate_file == NULL))
        problem = "--tls-cert and --tls-key go together";
    if (problem == NULL && options->read_token_file != NULL)
        problem = tokens_load(tokens, &server->arena, options->read_token_file, ACCESS_READ);
    if (problem == NULL && options->write_token_file != NULL)
        problem = tokens_load(tokens, &server->arena, options->write_token_file, ACCESS_WRITE);
    if (problem == NULL)
        problem = port_bind(&server->port, &server->arena, options->address);
    if (problem == NULL && !server->port.is_loopback && tokens->count == 0)
        problem = "refusing to listen beyond loopback without tokens: give --read-token-file and "
                  "--write-token-file";
    return problem;
}

static const char *open_store(struct server *server, struct settings *settings)
{
    const char *folder = settings_folder(settings);
    const int error = folder != NULL ? file_make_folders(folder, FOLDER_PRIVATE) : ENOENT;
    const char *path = error == 0 ? path_resolve(&server->arena, folder, "team.db") : NULL;
    store_init(&server->routes.store, &server->loop, path,
               settings_number(settings, SETTING_MAX_SIZE));
    if (error != 0)
        return arena_printf(&server->arena, "cannot make the cache folder (SHADERD_DIR): %s",
                            strerror(error));
    return store_is_open(&server->routes.store)
               ? NULL
               : "cannot serve without a store; does another server use this folder?";
}

static void serve(struct server *server, const struct settings *settings)
{
    const struct queue_config queue = queue_config_from(settings, &server->arena);
    monitor_init(&server->routes.monitor, &server->loop, &queue);
    uv_poll_init(&server->loop, &server->poll,
                 MHD_get_daemon_info(server->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    uv_idle_init(&server->loop, &server->idle);
    uv_idle_start(&server->idle, on_idle);
    uv_timer_init(&server->loop, &server->timer);
    uv_timer_start(&server->timer, close_overdue, TICK_MS, TICK_MS);
    signals_init(&server->signals, &server->loop, on_signal);
    system_notify("READY=1");
}

int server_run(const struct server_options *options, struct settings *settings)
{
    struct server server = {.routes = {.started_ms = clock_wall_ms(),
                                       .on_resumed = on_resumed,
                                       .on_memory_short = on_memory_short},
                            .port.fd = -1};
    list_init(&server.peers);
    uv_loop_init(&server.loop);
    const char *problem = check_access(&server, options);
    if (problem == NULL) {
        problem = open_store(&server, settings);
        if (problem == NULL)
            problem = start_http(&server, options);
        if (problem == NULL)
            serve(&server, settings);
        else
            store_close(&server.routes.store);
    }
    if (problem != NULL)
        log_printf("%s", problem);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    arena_close(&server.arena);
    return uv_loop_close(&server.loop) == 0 && problem == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
