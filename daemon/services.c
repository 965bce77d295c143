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
    };
    struct arena *arena = &services->arena;
    const uint64_t jobs = settings_number(settings, SETTING_JOBS);
    store_init(&services->store, loop,
               folder != NULL ? path_resolve(arena, folder, "cache.db") : NULL,
               settings_number(settings, SETTING_MAX_SIZE));
    stats_init(&services->stats, &services->store);
    scheduler_init(&services->scheduler, loop, jobs > 0 ? jobs : cpus_available());
    toolchains_init(&services->toolchains, loop);
    remotes_init(&services->remotes, loop, &services->stats.observer);
    services->builtin = identity_builtin_worker(arena);
    services->validator = identity_validator_worker(arena);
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
    blobs_close(&services->blobs);
    table_close(&services->flights);
    arena_close(&services->arena);
}
