#include "daemon/services.h"

#include "proto/base/clock.h"
#include "proto/base/cpus.h"
#include "proto/base/path.h"

void services_init(struct services *services, uv_loop_t *loop, const char *folder,
                   const struct settings *settings)
{
    *services = (struct services){
        .folder = folder,
        .started_ms = clock_wall_ms(),
        .idle_timeout_ms = settings_number(settings, SETTING_IDLE_TIMEOUT),
        .max_size = settings_number(settings, SETTING_MAX_SIZE),
        .circumstances = circumstances_of_self(),
    };
    struct arena *arena = &services->arena;
    const uint64_t jobs = settings_number(settings, SETTING_JOBS);
    store_init(&services->store, loop,
               folder != NULL ? path_resolve(arena, folder, "cache.db") : NULL, services->max_size);
    stats_init(&services->stats, &services->store);
    scheduler_init(&services->scheduler, loop, jobs > 0 ? jobs : cpus_available());
    toolchains_init(&services->toolchains, loop);
    remotes_init(&services->remotes, loop, &services->stats.observer);
    services->builtin = identity_builtin_worker(arena);
    services->validator = identity_validator_worker(arena);
}

void services_await_settings(struct services *services)
{
    services->awaits_settings = true;
    services->store.max_size = INT64_MAX;
}

/* The environment has been shed, so these are the defaults. */
static void restore_defaults(struct services *services)
{
    struct settings defaults;
    settings_init(&defaults);
    services->max_size = settings_number(&defaults, SETTING_MAX_SIZE);
    services->idle_timeout_ms = settings_number(&defaults, SETTING_IDLE_TIMEOUT);
    scheduler_set_limit(&services->scheduler, cpus_available());
    settings_close(&defaults);
}

void services_configure(struct services *services, const struct hello *hello)
{
    if (services->awaits_settings)
        restore_defaults(services);
    services->awaits_settings = false;
    if (hello->jobs > 0)
        scheduler_set_limit(&services->scheduler, hello->jobs);
    if (hello->max_size > 0)
        services->max_size = hello->max_size;
    if (hello->idle_timeout_ms > 0)
        services->idle_timeout_ms = hello->idle_timeout_ms;
    services->store.max_size = services->max_size;
}

void services_close(struct services *services)
{
    remotes_close(&services->remotes);
    scheduler_close(&services->scheduler);
    stats_save(&services->stats, &services->store);
    store_close(&services->store);
}

void services_free(struct services *services)
{
    remotes_free(&services->remotes);
    toolchains_close(&services->toolchains);
    stats_close(&services->stats);
    content_table_close(&services->content_table);
    table_close(&services->shared_compiles);
    arena_close(&services->arena);
}
