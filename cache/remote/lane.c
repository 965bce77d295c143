#include "cache/remote/lane.h"

static struct errand *errand_of(struct list *link)
{
    return CONTAINER_OF(link, struct errand, link);
}

static void work(void *context)
{
    struct lane *lane = context;
    struct backend *backend = text_after(lane->config->url, "redis://") != NULL
                                  ? backend_new_redis(lane->config)
                                  : backend_new_http(lane->config, &lane->is_stopping);
    uv_mutex_lock(&lane->mutex);
    while (!lane->is_stopping) {
        if (lane->is_paused || list_is_empty(&lane->waiting)) {
            uv_cond_wait(&lane->has_work, &lane->mutex);
            continue;
        }
        struct errand *errand = errand_of(list_shift(&lane->waiting));
        uv_mutex_unlock(&lane->mutex);
        errand->run(errand, backend);
        uv_mutex_lock(&lane->mutex);
        list_append(&lane->finished, &errand->link);
        uv_async_send(&lane->async);
    }
    uv_mutex_unlock(&lane->mutex);
    backend->close(backend);
}

static void deliver(uv_async_t *async)
{
    struct lane *lane = CONTAINER_OF(async, struct lane, async);
    struct list finished;
    uv_mutex_lock(&lane->mutex);
    list_move(&finished, &lane->finished);
    uv_mutex_unlock(&lane->mutex);
    while (!list_is_empty(&finished)) {
        struct errand *errand = errand_of(list_shift(&finished));
        lane->errand_count--;
        errand->done(errand);
    }
}

void lane_init(struct lane *lane, uv_loop_t *loop, const struct remote_config *config,
               size_t max_threads)
{
    *lane = (struct lane){.config = config, .max_threads = max_threads};
    list_init(&lane->waiting);
    list_init(&lane->finished);
    uv_mutex_init(&lane->mutex);
    uv_cond_init(&lane->has_work);
    uv_async_init(loop, &lane->async, deliver);
}

void lane_close(struct lane *lane)
{
    lane->is_stopping = true;
    lane_pause(lane, true);
    for (size_t i = 0; i < lane->thread_count; i++)
        uv_thread_join(&lane->threads[i]);
    lane_drop_waiting(lane);
    deliver(&lane->async);
    uv_cond_destroy(&lane->has_work);
    uv_mutex_destroy(&lane->mutex);
    uv_close((uv_handle_t *)&lane->async, NULL);
}

void lane_submit(struct lane *lane, struct errand *errand)
{
    lane->errand_count++;
    if (lane->thread_count < MIN_OF(lane->errand_count, lane->max_threads) &&
        uv_thread_create(&lane->threads[lane->thread_count], work, lane) == 0)
        lane->thread_count++;
    uv_mutex_lock(&lane->mutex);
    list_append(&lane->waiting, &errand->link);
    uv_mutex_unlock(&lane->mutex);
    uv_cond_signal(&lane->has_work);
    if (lane->thread_count == 0)
        lane_drop_waiting(lane);
}

void lane_pause(struct lane *lane, bool is_paused)
{
    uv_mutex_lock(&lane->mutex);
    lane->is_paused = is_paused;
    uv_cond_broadcast(&lane->has_work);
    uv_mutex_unlock(&lane->mutex);
}

void lane_drop_waiting(struct lane *lane)
{
    uv_mutex_lock(&lane->mutex);
    while (!list_is_empty(&lane->waiting))
        list_append(&lane->finished, list_shift(&lane->waiting));
    uv_mutex_unlock(&lane->mutex);
    uv_async_send(&lane->async);
}
