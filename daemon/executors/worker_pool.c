#include "daemon/executors/worker_pool.h"

#include "daemon/system.h"
#include "proto/platform/process.h"
#include "proto/platform/stream.h"

#include <stdlib.h>

enum {
    RECYCLE_AT_BYTES = 384 << 20,
    RECYCLE_AT_JOBS = 5000,
};

static void forget_handle(struct worker *worker)
{
    if (--worker->open_handles == 0)
        free(worker);
}

static void on_process_closed(uv_handle_t *process)
{
    forget_handle(CONTAINER_OF(process, struct worker, process));
}

static void on_channel_closed(struct channel *channel)
{
    forget_handle(CONTAINER_OF(channel, struct worker, channel));
}

static void on_exited(uv_process_t *process, int64_t status, int signal)
{
    struct worker *worker = CONTAINER_OF(process, struct worker, process);
    worker->pool->count--;
    list_remove(&worker->idle_link);
    channel_close(&worker->channel);
    uv_close((uv_handle_t *)process, on_process_closed);
    if (worker->execution.job != NULL)
        worker->pool->handlers->on_death(worker->pool, worker->execution.job,
                                         system_end_of(status, signal));
}

/* Kills the worker. on_exited() reports the death, because only that callback knows the cause. */
static void on_end(struct channel *channel)
{
    struct worker *worker = CONTAINER_OF(channel, struct worker, channel);
    list_remove(&worker->idle_link);
    channel_close(channel);
    uv_process_kill(&worker->process, SIGKILL);
}

static void on_frame(struct channel *channel, struct frame frame)
{
    struct worker *worker = CONTAINER_OF(channel, struct worker, channel);
    if (worker->execution.job != NULL)
        worker->pool->handlers->on_frame(worker, frame);
    else
        on_end(channel);
}

static const struct channel_handlers channel_handlers = {on_frame, on_end, on_channel_closed};

void worker_pool_init(struct worker_pool *pool, uv_loop_t *loop,
                      const struct worker_handlers *handlers)
{
    *pool = (struct worker_pool){.loop = loop, .handlers = handlers};
    list_init(&pool->idle);
}

static int spawn_process(struct worker *worker, const struct worker_kind *kind,
                         struct handle stream)
{
    const uv_file file = system_file_of(stream);
    struct arena arena = {0};
    struct strings arguments = {0};
    strings_extend(&arena, &arguments, &kind->arguments);
    VEC_PUSH(&arena, &arguments, NULL);
    const struct strings variables = strings_over(&kind->variable, kind->variable != NULL);
    uv_stdio_container_t streams[] = {
        {.flags = UV_INHERIT_FD, .data.fd = file},
        {.flags = UV_INHERIT_FD, .data.fd = file},
        {.flags = UV_IGNORE},
    };
    const uv_process_options_t options = {
        .exit_cb = on_exited,
        .file = arguments.items[0],
        .args = mem_unconst(arguments.items),
        .env = process_environment(&arena, &variables),
        .flags = UV_PROCESS_WINDOWS_HIDE,
        .stdio_count = COUNT_OF(streams),
        .stdio = streams,
    };
    const int error = system_error_of(uv_spawn(worker->pool->loop, &worker->process, &options));
    system_close_file(file);
    arena_close(&arena);
    return error;
}

int worker_pool_spawn(struct worker_pool *pool, const struct worker_kind *kind,
                      struct worker **worker)
{
    struct handle ours;
    struct handle theirs;
    int error = stream_make_pair(&ours, &theirs, true);
    if (error != 0)
        return error;
    struct worker *started = MEM_NEW(struct worker);
    *started = (struct worker){
        .pool = pool, .serial = kind->serial, .usual_bytes = kind->usual_bytes, .open_handles = 1};
    list_init(&started->idle_link);
    error = spawn_process(started, kind, theirs);

    if (error != 0) {
        handle_close(&ours);
        uv_close((uv_handle_t *)&started->process, on_process_closed);
        return error;
    }
    channel_init(&started->channel, pool->loop, ours, &channel_handlers);
    started->open_handles++;
    pool->count++;
    *worker = started;
    return 0;
}

struct worker *worker_pool_take(struct worker_pool *pool, const struct worker_kind *kind,
                                uint64_t max_memory)
{
    LIST_EACH (link, &pool->idle) {
        struct worker *worker = CONTAINER_OF(link, struct worker, idle_link);
        /* Memory that earlier compiles left behind must not use up this compile's limit. */
        if (hash_equal(worker->serial, kind->serial) && worker->resident_bytes <= max_memory / 2) {
            list_remove(link);
            return worker;
        }
    }
    return NULL;
}

void worker_pool_give_back(struct worker *worker)
{
    worker->execution.job = NULL;
    worker->resident_bytes = process_resident_bytes((uint32_t)worker->process.pid);
    if (++worker->job_count >= RECYCLE_AT_JOBS ||
        worker->resident_bytes > worker->usual_bytes + RECYCLE_AT_BYTES)
        worker_pool_kill(worker);
    else
        list_prepend(&worker->pool->idle, &worker->idle_link);
}

void worker_pool_kill(struct worker *worker)
{
    worker->execution.job = NULL;
    on_end(&worker->channel);
}

void worker_pool_retire(struct worker_pool *pool, const struct worker_kind *kind)
{
    LIST_EACH (link, &pool->idle) {
        struct worker *worker = CONTAINER_OF(link, struct worker, idle_link);
        if (hash_equal(worker->serial, kind->serial))
            worker_pool_kill(worker);
    }
}

void worker_pool_trim(struct worker_pool *pool, size_t keep)
{
    size_t seen = 0;
    LIST_EACH (link, &pool->idle) {
        if (++seen > keep)
            worker_pool_kill(CONTAINER_OF(link, struct worker, idle_link));
    }
}
