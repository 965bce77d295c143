#include "cache/remote/transfer_pool.h"

static struct transfer *transfer_of(struct list *link)
{
    return CONTAINER_OF(link, struct transfer, link);
}

static void run_thread(void *context)
{
    struct transfer_pool *pool = context;
    struct backend *backend = backend_new(pool->config, &pool->is_stopping);
    uv_mutex_lock(&pool->mutex);
    while (!pool->is_stopping) {
        if (pool->is_paused || list_is_empty(&pool->waiting)) {
            uv_cond_wait(&pool->has_work, &pool->mutex);
            continue;
        }
        struct transfer *transfer = transfer_of(list_shift(&pool->waiting));
        uv_mutex_unlock(&pool->mutex);
        const uint64_t started_ns = uv_hrtime();
        transfer->run(transfer, backend);
        transfer->duration_us = (uv_hrtime() - started_ns) / 1000;
        uv_mutex_lock(&pool->mutex);
        list_append(&pool->finished, &transfer->link);
        uv_async_send(&pool->async);
    }
    uv_mutex_unlock(&pool->mutex);
    if (backend->close != NULL)
        backend->close(backend);
}

static void finish_transfers(uv_async_t *async)
{
    struct transfer_pool *pool = CONTAINER_OF(async, struct transfer_pool, async);
    struct list finished;
    uv_mutex_lock(&pool->mutex);
    list_move(&finished, &pool->finished);
    uv_mutex_unlock(&pool->mutex);
    while (!list_is_empty(&finished)) {
        struct transfer *transfer = transfer_of(list_shift(&finished));
        pool->transfer_count--;
        transfer->done(transfer);
    }
}

void transfer_pool_init(struct transfer_pool *pool, uv_loop_t *loop,
                        const struct remote_config *config, size_t max_threads)
{
    *pool = (struct transfer_pool){.config = config, .max_threads = max_threads};
    list_init(&pool->waiting);
    list_init(&pool->finished);
    uv_mutex_init(&pool->mutex);
    uv_cond_init(&pool->has_work);
    uv_async_init(loop, &pool->async, finish_transfers);
}

void transfer_pool_close(struct transfer_pool *pool)
{
    pool->is_stopping = true;
    transfer_pool_pause(pool, true);
    for (size_t i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    transfer_pool_drop_waiting(pool);
    finish_transfers(&pool->async);
    uv_cond_destroy(&pool->has_work);
    uv_mutex_destroy(&pool->mutex);
    uv_close((uv_handle_t *)&pool->async, NULL);
}

static void enqueue(struct transfer_pool *pool, struct transfer *transfer, bool goes_first)
{
    pool->transfer_count++;
    if (pool->thread_count < MIN_OF(pool->transfer_count, pool->max_threads) &&
        uv_thread_create(&pool->threads[pool->thread_count], run_thread, pool) == 0)
        pool->thread_count++;
    uv_mutex_lock(&pool->mutex);
    if (goes_first)
        list_prepend(&pool->waiting, &transfer->link);
    else
        list_append(&pool->waiting, &transfer->link);
    uv_mutex_unlock(&pool->mutex);
    uv_cond_signal(&pool->has_work);
    if (pool->thread_count == 0)
        transfer_pool_drop_waiting(pool);
}

void transfer_pool_submit(struct transfer_pool *pool, struct transfer *transfer)
{
    enqueue(pool, transfer, false);
}

void transfer_pool_submit_first(struct transfer_pool *pool, struct transfer *transfer)
{
    enqueue(pool, transfer, true);
}

void transfer_pool_pause(struct transfer_pool *pool, bool is_paused)
{
    uv_mutex_lock(&pool->mutex);
    pool->is_paused = is_paused;
    uv_cond_broadcast(&pool->has_work);
    uv_mutex_unlock(&pool->mutex);
}

void transfer_pool_drop_waiting(struct transfer_pool *pool)
{
    uv_mutex_lock(&pool->mutex);
    while (!list_is_empty(&pool->waiting))
        list_append(&pool->finished, list_shift(&pool->waiting));
    uv_mutex_unlock(&pool->mutex);
    uv_async_send(&pool->async);
}
