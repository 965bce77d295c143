#include "daemon/services.h"

#include "proto/base/path.h"
#include "proto/platform/clock.h"
#include "proto/platform/resources.h"

void services_init(struct services *daemon, uv_loop_t *loop, const char *folder,
                   const struct settings *settings)
{
    *daemon = (struct services){
        .folder = folder,
        .started_ms = clock_wall_ms(),
        .idle_timeout_ms = settings_number(settings, SETTING_IDLE_TIMEOUT),
        .max_size = settings_number(settings, SETTING_MAX_SIZE),
        .process_context = process_context_of_self(),
    };
    struct arena *arena = &daemon->arena;
    const uint64_t jobs = settings_number(settings, SETTING_JOBS);
    store_init(&daemon->store, loop,
               folder != NULL ? path_resolve(arena, folder, "cache.db") : NULL, daemon->max_size);
    stats_init(&daemon->stats, &daemon->store);
    self_checks_init(&daemon->self_checks, &daemon->store);
    daemon->checked_workers.self_checks = &daemon->self_checks;
    scheduler_init(&daemon->scheduler, loop, jobs > 0 ? (size_t)jobs : cpus_available());
    fork_servers_init(&daemon->fork_servers, loop, &daemon->stats, &daemon->self_checks);
    toolchains_init(&daemon->toolchains, loop);
    remotes_init(&daemon->remotes, loop, &daemon->stats.observer);
    worker_executor_init(&daemon->workers, loop, &daemon->scheduler, arena);
}

void services_await_settings(struct services *daemon)
{
    daemon->awaits_settings = true;
    daemon->store.max_size = INT64_MAX;
}

/*
 * Restores the default settings. A daemon that a client starts has emptied its environment, so
 * settings_init() finds only the defaults.
 */
static void restore_defaults(struct services *daemon)
{
    struct settings defaults;
    settings_init(&defaults);
    daemon->max_size = settings_number(&defaults, SETTING_MAX_SIZE);
    daemon->idle_timeout_ms = settings_number(&defaults, SETTING_IDLE_TIMEOUT);
    scheduler_set_limit(&daemon->scheduler, cpus_available());
    settings_close(&defaults);
}

void services_configure(struct services *daemon, const struct hello *hello)
{
    if (daemon->awaits_settings)
        restore_defaults(daemon);
    daemon->awaits_settings = false;
    if (hello->jobs > 0)
        scheduler_set_limit(&daemon->scheduler, (size_t)hello->jobs);
    if (hello->max_size > 0)
        daemon->max_size = hello->max_size;
    if (hello->idle_timeout_ms > 0)
        daemon->idle_timeout_ms = hello->idle_timeout_ms;
    daemon->store.max_size = daemon->max_size;
}

void services_close(struct services *daemon)
{
    remotes_close(&daemon->remotes);
    worker_executor_close(&daemon->workers);
    fork_servers_close(&daemon->fork_servers);
    scheduler_close(&daemon->scheduler);
    stats_save(&daemon->stats, &daemon->store);
    store_close(&daemon->store);
}

void services_free(struct services *daemon)
{
    checked_workers_close(&daemon->checked_workers);
    self_checks_close(&daemon->self_checks);
    remotes_free(&daemon->remotes);
    toolchains_close(&daemon->toolchains);
    stats_close(&daemon->stats);
    dedupe_close(&daemon->dedupe);
    content_table_close(&daemon->content_table);
    table_close(&daemon->shared_compiles);
    arena_close(&daemon->arena);
}
