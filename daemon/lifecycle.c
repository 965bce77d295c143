#include "daemon/lifecycle.h"

#include "build_config.h"
#include "daemon/connection.h"
#include "daemon/inheritance.h"
#include "daemon/listener.h"
#include "daemon/queue/queues.h"
#include "daemon/signals.h"
#include "daemon/system.h"
#include "proto/base/path.h"
#include "proto/platform/endpoint.h"
#include "proto/platform/log.h"
#include "proto/platform/self.h"

#include <stdlib.h>

enum {
    TICK_MS = 250,
    TICKS_PER_SAVE = 4,
    DRAIN_TICK_MS = 5,
    DRAIN_SILENCE_MS = 200, /* gives a client that has just connected time to send a message */
};

struct daemon {
    uv_loop_t loop;
    struct daemon_config config;
    struct services services;
    struct queues queues;
    struct connections connections;
    struct listener listener;
    struct signals signals;
    uv_timer_t timer;
    uv_timer_t drain_timer;
    uint64_t ticks;
    const char *socket_path;
    struct file_id socket_id;
    bool has_missed_socket;
    uint64_t busy_ms; /* when the daemon last had a client */
    bool is_draining;
};

static bool has_work(const struct daemon *daemon)
{
    return daemon->connections.count > 0 || !scheduler_is_idle(&daemon->services.scheduler);
}

static void on_drain_tick(uv_timer_t *timer)
{
    struct daemon *daemon = CONTAINER_OF(timer, struct daemon, drain_timer);
    /*
     * Heartbeats on the lock file at this faster rate tell waiting clients that the daemon is about
     * to exit.
     */
    endpoint_beat(daemon->config.lock);
    connections_close_silent(&daemon->connections, DRAIN_SILENCE_MS);
    connections_close_suspended(&daemon->connections);
    if (has_work(daemon) || !remotes_flush(&daemon->services.remotes))
        return;
    uv_close((uv_handle_t *)timer, NULL);
    uv_close((uv_handle_t *)&daemon->timer, NULL);
    signals_close(&daemon->signals);
    queues_close(&daemon->queues);
    services_close(&daemon->services);
}

static bool is_own_socket(const struct daemon *daemon, struct stamp there)
{
    return slice_equal(SLICE_OVER(there.id), SLICE_OVER(daemon->socket_id));
}

static void drain(struct daemon *daemon, const char *reason)
{
    if (daemon->is_draining)
        return;
    log_printf("stopping: %s", reason);
    system_notify("STOPPING=1");
    daemon->is_draining = true;
    listener_close(&daemon->listener);
    const struct daemon_config *config = &daemon->config;
    if (config->folder != NULL && !config->is_activated &&
        endpoint_is_ours(config->folder, config->lock) &&
        is_own_socket(daemon, stamp_of_path(daemon->socket_path)))
        endpoint_withdraw(config->folder);
    uv_timer_start(&daemon->drain_timer, on_drain_tick, 0, DRAIN_TICK_MS);
}

/*
 * Recreates the socket if it has been removed, and drains if that fails or if the socket has been
 * replaced. Without the socket, clients could neither reach this daemon nor start another, because
 * this daemon holds the lock.
 */
static void check_socket(struct daemon *daemon)
{
    const struct stamp there = stamp_of_path(daemon->socket_path);
    const bool is_missing = stamp_kind(there) == FILE_ABSENT;
    /*
     * Recreate the socket only after it has been missing for two ticks, so that someone who is
     * deleting the whole cache folder can finish.
     */
    const bool is_due = is_missing && daemon->has_missed_socket;
    daemon->has_missed_socket = is_missing && !is_due;
    struct handle socket;
    if (is_due && endpoint_listen(daemon->config.folder, &socket) == 0 &&
        listener_replace(&daemon->listener, socket)) {
        log_printf("the socket had been removed, and has been made again");
        daemon->socket_id = stamp_of_path(daemon->socket_path).id;
    } else if (is_due || (!is_missing && !is_own_socket(daemon, there))) {
        drain(daemon, "its socket has been removed or replaced");
    }
}

static void on_tick(uv_timer_t *timer)
{
    struct daemon *daemon = CONTAINER_OF(timer, struct daemon, timer);
    const struct daemon_config *config = &daemon->config;
    endpoint_beat(config->lock);
    connections_check_presence(&daemon->connections);
    if (daemon->is_draining)
        return;
    if (++daemon->ticks % TICKS_PER_SAVE == 0)
        stats_save(&daemon->services.stats, &daemon->services.store);
    connections_close_silent(&daemon->connections, LIMIT_STALL_MS);
    fork_servers_end_idle(&daemon->services.fork_servers, daemon->services.idle_timeout_ms);
    listener_resume(&daemon->listener);
    if (!endpoint_is_ours(config->folder, config->lock))
        drain(daemon, "its lock, or the cache folder, has been removed");
    else if (!config->stays_when_idle && !has_work(daemon) &&
             uv_now(timer->loop) - daemon->busy_ms >= daemon->services.idle_timeout_ms)
        drain(daemon, "it has been idle");
    else
        check_socket(daemon);
}

static void on_client(struct listener *listener, struct handle stream)
{
    struct daemon *daemon = CONTAINER_OF(listener, struct daemon, listener);
    connections_add(&daemon->connections, &daemon->loop, stream);
}

static void on_connection_closed(struct connections *connections)
{
    struct daemon *daemon = CONTAINER_OF(connections, struct daemon, connections);
    daemon->busy_ms = uv_now(&daemon->loop);
    listener_give_back(&daemon->listener);
    if (daemon->config.folder == NULL)
        drain(daemon, "its client has gone");
}

static void on_stop_wanted(struct connections *connections, const char *reason)
{
    drain(CONTAINER_OF(connections, struct daemon, connections), reason);
}

static void on_signal(struct signals *signals)
{
    struct daemon *daemon = CONTAINER_OF(signals, struct daemon, signals);
    /* A second signal stops the daemon at once. Its clients find another way to compile. */
    if (daemon->is_draining)
        connections_close_all(&daemon->connections);
    drain(daemon, "it was sent a signal");
}

/*
 * Returns whether the database in the cache folder is still this daemon's. Once the lock file has
 * been removed, the database may belong to another daemon.
 */
static bool owns_store(struct store *store)
{
    const struct daemon_config *config =
        &CONTAINER_OF(store, struct daemon, services.store)->config;
    return endpoint_is_ours(config->folder, config->lock);
}

static void start(struct daemon *daemon, const struct settings *settings)
{
    const struct daemon_config *config = &daemon->config;
    services_init(&daemon->services, &daemon->loop, config->folder, settings);
    queues_init(&daemon->queues, &daemon->services, &daemon->loop);
    daemon->services.queues = &daemon->queues;
    if (config->is_replaceable)
        services_await_settings(&daemon->services);
    daemon->services.store.owns_path = owns_store;
    daemon->connections = (struct connections){
        .services = &daemon->services,
        .is_replaceable = config->is_replaceable,
        .on_stop_wanted = on_stop_wanted,
        .on_closed = on_connection_closed,
    };
    list_init(&daemon->connections.all);
    if (config->shares_team_settings) {
        daemon->connections.default_remote = remote_config_from(settings, &daemon->services.arena);
        daemon->connections.default_queue = queue_config_from(settings, &daemon->services.arena);
    }
    listener_init(&daemon->listener, &daemon->loop, config->socket, on_client);
    signals_init(&daemon->signals, &daemon->loop, on_signal);
    uv_timer_init(&daemon->loop, &daemon->timer);
    uv_timer_init(&daemon->loop, &daemon->drain_timer);
    daemon->busy_ms = uv_now(&daemon->loop);
    if (config->folder == NULL) {
        connections_add(&daemon->connections, &daemon->loop, config->client);
        return;
    }
    inheritance_withhold_preloads();
    daemon->socket_path = path_resolve(&daemon->services.arena, config->folder, "socket");
    daemon->socket_id = stamp_of_path(daemon->socket_path).id;
    uv_timer_start(&daemon->timer, on_tick, TICK_MS, TICK_MS);
}

int lifecycle_run(const struct daemon_config *config, const struct settings *settings)
{
    struct daemon daemon = {.config = *config};
    const int error = uv_loop_init(&daemon.loop);
    if (error != 0) {
        log_printf("cannot start the event loop: %s", uv_strerror(error));
        return EXIT_FAILURE;
    }
    start(&daemon, settings);
    log_printf("shaderd %s is serving, with pid %u and %zu jobs", VERSION, self_id(),
               daemon.services.scheduler.limit);
    system_notify("READY=1");
    uv_run(&daemon.loop, UV_RUN_DEFAULT);

    queues_free(&daemon.queues);
    services_free(&daemon.services);
    handle_close(&daemon.config.lock);
    return uv_loop_close(&daemon.loop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
