#include "daemon/executors/worker_executor.h"

#include "daemon/toolchain/identity.h"
#include "proto/message.h"
#include "proto/platform/log.h"
#include "proto/platform/process.h"

#include <string.h>

enum {
    IDLE_WORKERS_PER_SLOT = 3, /* enough for two toolchains and the validator */
    MEMORY_SHARE = 2,          /* large workers of one kind may keep up to half of the memory */
    EXIT_NOT_LOADED = 127,     /* the dynamic loader's status for a missing library */
};

static struct worker *worker_of(struct execution *execution)
{
    return CONTAINER_OF(execution, struct worker, execution);
}

static const struct worker_kind *kind_for(const struct worker_executor *workers,
                                          const struct job *job)
{
    if (job->kind == JOB_COMPILE)
        return &job->toolchain->worker;
    return job->kind == JOB_VALIDATE ? &workers->validator : &workers->builtin;
}

static void on_death(struct worker_pool *pool, struct job *job, struct process_end end)
{
    const struct worker_executor *workers = CONTAINER_OF(pool, struct worker_executor, pool);
    struct arena arena = {0};
    if (end.crash != 0)
        job_retry(job, arena_printf(&arena, "the compiler was killed by %s",
                                    process_describe_crash(&arena, end.crash)));
    else if (end.status == WORKER_EXIT_NO_MEMORY)
        job_retry(job, "the compiler ran out of memory");
    else if (end.status == WORKER_EXIT_CANNOT_START || end.status == EXIT_NOT_LOADED)
        job_fail(job, OUTCOME_FAULT,
                 arena_printf(&arena, "%s cannot start; it or its libraries have been replaced",
                              kind_for(workers, job)->arguments.items[0]));
    else
        job_retry(job, arena_printf(&arena, "the compiler exited with status %d", end.status));
    arena_close(&arena);
}

static void answer_optimizing(struct worker *worker, struct arena *arena, struct slice payload)
{
    struct job *job = worker->execution.job;
    struct wire_reader reader = {.rest = payload};
    const struct hash input = wire_get_hash(&reader);
    const bool can_answer = wire_finished(&reader) && job->handlers->on_optimizing != NULL;
    frame_put(&worker->channel.output, MESSAGE_OPTIMIZED,
              can_answer ? job->handlers->on_optimizing(job, arena, input) : SLICE(""));
    channel_flush(&worker->channel);
}

static void on_frame(struct worker *worker, struct frame frame)
{
    struct worker_executor *workers = CONTAINER_OF(worker->pool, struct worker_executor, pool);
    struct job *job = worker->execution.job;
    struct arena arena = {0};
    struct result result;
    if (frame.type == MESSAGE_OPTIMIZING) {
        answer_optimizing(worker, &arena, frame.payload);
    } else if (frame.type == MESSAGE_DONE && message_get_done(frame.payload, &arena, &result)) {
        worker_pool_give_back(worker);
        job_finish(job, &result);
        worker_pool_trim(&workers->pool, IDLE_WORKERS_PER_SLOT * workers->scheduler->limit);
    } else {
        worker_pool_kill(worker);
        job_retry(job, "the compiler's process sent a damaged answer");
    }
    arena_close(&arena);
}

static void after_backoff(uv_timer_t *timer)
{
    struct worker_executor *workers = CONTAINER_OF(timer, struct worker_executor, backoff_timer);
    scheduler_start_jobs(workers->scheduler);
    const bool has_failed_again = uv_is_active((uv_handle_t *)timer);
    /*
     * Keep trying while any job is running, because its end may free a worker, or the resources to
     * start one.
     */
    const bool is_hopeless = !process_error_is_passing(workers->spawn_error) ||
                             (backoff_is_at_longest(&workers->backoff, BACKOFF_FOR_RESOURCES) &&
                              workers->scheduler->running_count == 0);
    struct job *job = scheduler_next_job(workers->scheduler);
    if (job == NULL || job->executor != &workers->executor || !has_failed_again || !is_hopeless)
        return;
    struct arena arena = {0};
    job_fail(job, OUTCOME_FAULT,
             arena_printf(&arena, "cannot start %s: %s", kind_for(workers, job)->arguments.items[0],
                          strerror(workers->spawn_error)));
    arena_close(&arena);
}

size_t worker_executor_busy_limit(uint64_t machine_bytes, uint64_t worker_bytes)
{
    return worker_bytes == 0 ? SIZE_MAX
                             : (size_t)MAX_OF(machine_bytes / MEMORY_SHARE / worker_bytes, 1);
}

/*
 * Returns whether the busy workers of `kind` have reached their share of memory. No worker is
 * started while another of its kind is idle, so this also limits the total number of such workers.
 */
static bool are_too_many_busy(const struct worker_executor *workers, const struct worker_kind *kind)
{
    size_t busy_count = 0;
    LIST_EACH (link, &workers->scheduler->running) {
        const struct job *job = CONTAINER_OF(link, struct job, link);
        busy_count += job->executor == &workers->executor &&
                      hash_equal(kind_for(workers, job)->serial, kind->serial);
    }
    return busy_count >= worker_executor_busy_limit(workers->machine_bytes, kind->usual_bytes);
}

/*
 * Returns an idle or new worker for the job, or null if the job must wait. A retry always gets a
 * new worker, in case earlier compiles have corrupted the idle workers.
 */
static struct worker *find_worker(struct worker_executor *workers, const struct job *job)
{
    const struct worker_kind *kind = kind_for(workers, job);
    struct worker *worker = NULL;
    if (job->first_crash[0] == '\0')
        worker = worker_pool_take(&workers->pool, kind, job->request->limits.max_memory);
    if (worker != NULL || uv_is_active((uv_handle_t *)&workers->backoff_timer) ||
        are_too_many_busy(workers, kind))
        return worker;

    workers->spawn_error = worker_pool_spawn(&workers->pool, kind, &worker);
    if (workers->spawn_error == 0) {
        backoff_reset(&workers->backoff);
        return worker;
    }
    log_printf("cannot start a worker: %s", strerror(workers->spawn_error));
    worker_pool_trim(&workers->pool, 0);
    /* Waiting longer does not help with a permanent error, so the job fails after one delay. */
    if (!process_error_is_passing(workers->spawn_error))
        backoff_reset(&workers->backoff);
    uv_timer_start(&workers->backoff_timer, after_backoff,
                   backoff_next_ms(&workers->backoff, BACKOFF_FOR_RESOURCES), 0);
    return NULL;
}

static void put_job(struct buf *out, const struct job *job)
{
    struct request request = *job->request;
    if (job->kind == JOB_CHECK_INCLUDE_DEPTH) {
        request.product = PRODUCT_PREPROCESSED;
        if (!dialect_rules(request.dialect)->can_be_libshaderc)
            request.flags.count = 0;
    }
    if (job->kind == JOB_VALIDATE)
        message_put_validate(out, &job->target_flags, job->module);
    else
        message_put_job(out, &request);
}

static struct execution *start(struct executor *executor, struct job *job)
{
    struct worker *worker =
        find_worker(CONTAINER_OF(executor, struct worker_executor, executor), job);
    if (worker == NULL)
        return NULL;
    worker->execution.job = job;
    job->process_id = (uint32_t)worker->process.pid;
    put_job(&worker->channel.output, job);
    channel_flush(&worker->channel);
    return &worker->execution;
}

static void cancel(struct execution *execution)
{
    worker_pool_kill(worker_of(execution));
}

static const char *check_limits(struct execution *execution, struct arena *arena)
{
    const struct job *job = execution->job;
    return limits_check(arena, job->request->limits, job->process_id, job->started_us);
}

void worker_executor_init(struct worker_executor *workers, uv_loop_t *loop,
                          struct scheduler *scheduler, struct arena *arena)
{
    static const struct worker_handlers handlers = {on_frame, on_death};
    *workers = (struct worker_executor){
        .executor = {.start = start, .cancel = cancel, .check_limits = check_limits},
        .scheduler = scheduler,
        .builtin = identity_builtin_worker(arena),
        .validator = identity_validator_worker(arena),
    };
    /*
     * libuv reports a control group's limit as 0 or as a huge number if there is no limit.
     * Subtracting 1 makes 0 huge too.
     */
    workers->machine_bytes = MIN_OF(uv_get_total_memory() - 1, uv_get_constrained_memory() - 1) + 1;
    worker_pool_init(&workers->pool, loop, &handlers);
    uv_timer_init(loop, &workers->backoff_timer);
}

void worker_executor_close(struct worker_executor *workers)
{
    worker_pool_trim(&workers->pool, 0);
    uv_close((uv_handle_t *)&workers->backoff_timer, NULL);
}
