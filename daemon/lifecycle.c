#include "daemon/lifecycle.h"

#include "build_config.h"
#include "daemon/connection.h"
#include "daemon/listener.h"
#include "daemon/signals.h"
#include "proto/base/log.h"
#include "proto/endpoint.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    TICK_MS = 1000,
    DRAIN_TICK_MS = 5,
    DRAIN_SILENCE_MS = 200, /* a client that has just connected gets to speak */
};

struct daemon {
    uv_loop_t loop;
    struct premises premises;
    struct services services;
    struct connections connections;
    struct listener listener;
    struct signals signals;
    uv_timer_t timer;
    uint64_t busy_ms; /* when it last had a client */
    bool is_draining;
};

static bool has_work(const struct daemon *daemon)
{
    return daemon->connections.count > 0 || !scheduler_is_idle(&daemon->services.scheduler);
}

static void on_drain_tick(uv_timer_t *timer)
{
    struct daemon *daemon = CONTAINER_OF(timer, struct daemon, timer);
    endpoint_beat(daemon->premises.lock_fd);
    connections_close_silent(&daemon->connections, DRAIN_SILENCE_MS);
    if (has_work(daemon) || !remotes_flush(&daemon->services.remotes))
        return;
    uv_close((uv_handle_t *)timer, NULL);
    signals_close(&daemon->signals);
    services_close(&daemon->services);
}

static void drain(struct daemon *daemon, const char *reason)
{
    if (daemon->is_draining)
        return;
    log_printf("stopping: %s", reason);
    sd_notify(0, "STOPPING=1");
    daemon->is_draining = true;
    listener_close(&daemon->listener);
    uv_timer_start(&daemon->timer, on_drain_tick, 0, DRAIN_TICK_MS);
}

static void on_tick(uv_timer_t *timer)
{
    struct daemon *daemon = CONTAINER_OF(timer, struct daemon, timer);
    const struct premises *premises = &daemon->premises;
    endpoint_beat(premises->lock_fd);
    stats_save(&daemon->services.stats, &daemon->services.store);
    connections_close_silent(&daemon->connections, LIMIT_STALL_MS);
    listener_resume(&daemon->listener);
    if (!endpoint_is_ours(premises->folder, premises->lock_fd))
        drain(daemon, "the cache folder has been removed");
    else if (!premises->stays_when_idle && !has_work(daemon) &&
             uv_now(timer->loop) - daemon->busy_ms >= daemon->services.idle_timeout_ms)
        drain(daemon, "it has been idle");
}

static void on_client(struct listener *listener, int fd)
{
    struct daemon *daemon = CONTAINER_OF(listener, struct daemon, listener);
    connections_add(&daemon->connections, &daemon->loop, fd);
}

static void on_connection_closed(struct connections *connections)
{
    struct daemon *daemon = CONTAINER_OF(connections, struct daemon, connections);
    daemon->busy_ms = uv_now(&daemon->loop);
    listener_give_back(&daemon->listener);
    if (daemon->premises.folder == NULL)
        drain(daemon, "its client has gone");
}

static void on_stop_wanted(struct connections *connections, const char *reason)
{
    drain(CONTAINER_OF(connections, struct daemon, connections), reason);
}

static void on_signal(struct signals *signals)
{
    struct daemon *daemon = CONTAINER_OF(signals, struct daemon, signals);
    /* A second signal means now. The clients find another way to compile. */
    if (daemon->is_draining)
        connections_close_all(&daemon->connections);
    drain(daemon, "it was sent a signal");
}

static void start(struct daemon *daemon, const struct settings *settings)
{
    const struct premises *premises = &daemon->premises;
    services_init(&daemon->services, &daemon->loop, premises->folder, settings);
    daemon->connections = (struct connections){
        .services = &daemon->services,
        .on_stop_wanted = on_stop_wanted,
        .on_closed = on_connection_closed,
    };
    list_init(&daemon->connections.all);
    if (premises->shares_remote)
        daemon->connections.default_remote = remote_config_from(settings, &daemon->services.arena);
    listener_init(&daemon->listener, &daemon->loop, premises->socket_fd, on_client);
    signals_init(&daemon->signals, &daemon->loop, on_signal);
    uv_timer_init(&daemon->loop, &daemon->timer);
    daemon->busy_ms = uv_now(&daemon->loop);
    if (premises->folder != NULL)
        uv_timer_start(&daemon->timer, on_tick, TICK_MS, TICK_MS);
    else
        connections_add(&daemon->connections, &daemon->loop, premises->client_fd);
}

int lifecycle_run(const struct premises *premises, const struct settings *settings)
{
    struct daemon daemon = {.premises = *premises};
    const int error = uv_loop_init(&daemon.loop);
    if (error != 0) {
        log_printf("cannot start the event loop: %s", uv_strerror(error));
        return EXIT_FAILURE;
    }
    start(&daemon, settings);
    log_printf("shaderd %s is serving, with pid %d and %zu jobs", VERSION, (int)getpid(),
               daemon.services.scheduler.limit);
    sd_notify(0, "READY=1");
    uv_run(&daemon.loop, UV_RUN_DEFAULT);

    services_free(&daemon.services);
    file_close(&daemon.premises.lock_fd);
    return uv_loop_close(&daemon.loop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
