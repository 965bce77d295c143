#include "daemon/scheduler.h"

#include "proto/base/clock.h"
#include "proto/base/log.h"
#include "proto/base/process.h"
#include "proto/message.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_BACKOFF_MS = 5,
    LAST_BACKOFF_MS = 1280,
    IDLE_WORKERS_PER_SLOT = 3, /* two toolchains and the validator */
    CLIENT_GRACE_MS = 5000,    /* a client enforces the time limit itself, unless it is stopped */
};

static void pump(struct scheduler *scheduler);

/* Jobs that need no slot stay in front, where no full scheduler holds them up. */
static void enqueue(struct scheduler *scheduler, struct job *job)
{
    struct list *before =
        job->goes_first || job->needs_no_slot ? scheduler->waiting.next : &scheduler->waiting;
    while (before != &scheduler->waiting && CONTAINER_OF(before, struct job, link)->needs_no_slot)
        before = before->next;
    list_append(before, &job->link);
}

static size_t slots_taken(const struct scheduler *scheduler)
{
    size_t taken = 0;
    LIST_EACH (link, &scheduler->running)
        taken += !CONTAINER_OF(link, struct job, link)->is_suspended;
    return taken;
}

static void move(struct job *job, enum job_state state)
{
    struct scheduler *scheduler = job->scheduler;
    assert(state != job->state && (state != JOB_RUNNING || job->state == JOB_WAITING));
    scheduler->waiting_count += (size_t)(state == JOB_WAITING) - (job->state == JOB_WAITING);
    scheduler->running_count += (size_t)(state == JOB_RUNNING) - (job->state == JOB_RUNNING);
    if (job->state != JOB_IDLE)
        list_remove(&job->link);
    if (state == JOB_RUNNING)
        list_append(&scheduler->running, &job->link);
    else if (state == JOB_WAITING)
        enqueue(scheduler, job);
    job->state = state;
}

void job_finish(struct job *job, const struct result *result)
{
    struct scheduler *scheduler = job->scheduler;
    move(job, JOB_IDLE);
    job->worker = NULL;
    job->handlers->on_done(job, result);
    pump(scheduler);
    worker_pool_trim(&scheduler->pool, IDLE_WORKERS_PER_SLOT * scheduler->limit);
}

static void fail(struct job *job, enum outcome outcome, const char *cause)
{
    log_printf("%s: %s", job->request->source_name, cause);
    struct result result = {0};
    result_fail(&result, outcome, cause);
    job_finish(job, &result);
}

static void retry_or_fail(struct job *job, const char *cause)
{
    if (job->first_crash[0] != '\0') {
        fail(job, OUTCOME_CRASH, cause);
        return;
    }
    log_printf("%s: %s; trying again", job->request->source_name, cause);
    snprintf(job->first_crash, sizeof job->first_crash, "%s", cause);
    job->worker = NULL;
    job->goes_first = true;
    move(job, JOB_WAITING);
    pump(job->scheduler);
}

static void on_worker_death(struct worker_user *user, int status, int signal)
{
    struct job *job = CONTAINER_OF(user, struct job, user);
    struct arena arena = {0};
    if (signal != 0)
        retry_or_fail(job, arena_printf(&arena, "the compiler was killed by %s",
                                        process_describe_signal(&arena, signal)));
    else if (status == WORKER_EXIT_NO_MEMORY)
        retry_or_fail(job, "the compiler ran out of memory");
    else if (status == WORKER_EXIT_CANNOT_START || status == 127)
        fail(job, OUTCOME_FAULT,
             arena_printf(&arena, "%s cannot start; it or its libraries have been replaced",
                          job->kind->arguments.items[0]));
    else
        retry_or_fail(job, arena_printf(&arena, "the compiler exited with status %d", status));
    arena_close(&arena);
}

static void answer_optimizing(struct job *job, struct arena *arena, struct slice payload)
{
    struct wire_reader reader = {.rest = payload};
    const struct hash input = wire_get_hash(&reader);
    const bool can_answer = wire_finished(&reader) && job->handlers->on_optimizing != NULL;
    frame_put(&job->worker->channel.output, MESSAGE_OPTIMIZED,
              can_answer ? job->handlers->on_optimizing(job, arena, input) : SLICE(""));
    channel_flush(&job->worker->channel);
}

static void on_worker_frame(struct worker_user *user, struct frame frame)
{
    struct job *job = CONTAINER_OF(user, struct job, user);
    struct arena arena = {0};
    struct result result;
    if (frame.type == MESSAGE_OPTIMIZING) {
        answer_optimizing(job, &arena, frame.payload);
    } else if (frame.type == MESSAGE_DONE && message_get_done(frame.payload, &arena, &result)) {
        worker_pool_give_back(job->worker);
        job_finish(job, &result);
    } else {
        worker_pool_kill(job->worker);
        retry_or_fail(job, "the compiler's process sent a damaged answer");
    }
    arena_close(&arena);
}

/* Ends one job that is past a limit, if there is one. Its callback may change the list. */
static bool stop_one_overdue(struct scheduler *scheduler, struct arena *arena)
{
    LIST_EACH (link, &scheduler->running) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (job->is_suspended)
            job->started_us = clock_now_us();
        struct limits limits = job->request->limits;
        limits.timeout_ms += job->worker == NULL ? CLIENT_GRACE_MS : 0;
        const char *cause = limits_check(arena, limits, (pid_t)job->worker_pid, job->started_us);
        if (cause == NULL)
            continue;
        if (job->worker != NULL)
            worker_pool_kill(job->worker);
        fail(job, OUTCOME_LIMIT, cause);
        return true;
    }
    return false;
}

static void check_limits(uv_timer_t *timer)
{
    struct scheduler *scheduler = CONTAINER_OF(timer, struct scheduler, limit_timer);
    struct arena arena = {0};
    while (stop_one_overdue(scheduler, &arena))
        arena_close(&arena);
    pump(scheduler);
    if (scheduler->running_count == 0)
        uv_timer_stop(timer);
}

static void watch_limits(struct scheduler *scheduler)
{
    if (!uv_is_active((uv_handle_t *)&scheduler->limit_timer))
        uv_timer_start(&scheduler->limit_timer, check_limits, LIMIT_CHECK_INTERVAL_MS,
                       LIMIT_CHECK_INTERVAL_MS);
}

static struct job *first_waiting(const struct scheduler *scheduler)
{
    LIST_EACH (link, &scheduler->waiting) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (!job->is_suspended)
            return job;
    }
    return NULL;
}

static void after_backoff(uv_timer_t *timer)
{
    struct scheduler *scheduler = CONTAINER_OF(timer, struct scheduler, backoff_timer);
    pump(scheduler);
    /* If that start failed too, give up, unless a job that is running may yet free its worker. */
    struct job *job = first_waiting(scheduler);
    const bool is_hopeless =
        !process_error_is_passing(scheduler->spawn_error) ||
        (scheduler->backoff_ms == LAST_BACKOFF_MS && scheduler->running_count == 0);
    if (job == NULL || job->kind == NULL || !uv_is_active((uv_handle_t *)timer) || !is_hopeless)
        return;
    struct arena arena = {0};
    fail(job, OUTCOME_FAULT,
         arena_printf(&arena, "cannot start %s: %s", job->kind->arguments.items[0],
                      strerror(scheduler->spawn_error)));
    arena_close(&arena);
}

static bool find_worker(struct scheduler *scheduler, struct job *job)
{
    if (job->first_crash[0] == '\0')
        job->worker = worker_pool_take(&scheduler->pool, job->kind, job->request->limits.max_memory,
                                       &job->user);
    if (job->worker != NULL || uv_is_active((uv_handle_t *)&scheduler->backoff_timer))
        return job->worker != NULL;

    scheduler->spawn_error =
        worker_pool_spawn(&scheduler->pool, job->kind, &job->user, &job->worker);
    if (scheduler->spawn_error == 0) {
        scheduler->backoff_ms = 0;
        return true;
    }
    log_printf("cannot start a worker: %s", strerror(scheduler->spawn_error));
    worker_pool_trim(&scheduler->pool, 0);
    scheduler->backoff_ms = MIN_OF(2 * scheduler->backoff_ms, LAST_BACKOFF_MS);
    if (scheduler->backoff_ms == 0 || !process_error_is_passing(scheduler->spawn_error))
        scheduler->backoff_ms = FIRST_BACKOFF_MS;
    uv_timer_start(&scheduler->backoff_timer, after_backoff, scheduler->backoff_ms, 0);
    return false;
}

static void start(struct job *job)
{
    struct scheduler *scheduler = job->scheduler;
    move(job, JOB_RUNNING);
    job->started_us = clock_now_us();
    job->worker_pid = job->worker != NULL ? (uint32_t)job->worker->process.pid : 0;
    job->handlers->on_start(job, job->worker != NULL ? &job->worker->channel.output : NULL);
    if (job->worker != NULL)
        channel_flush(&job->worker->channel);
    watch_limits(scheduler);
}

static void pump(struct scheduler *scheduler)
{
    for (struct job *job; (job = first_waiting(scheduler)) != NULL; start(job)) {
        if (slots_taken(scheduler) >= scheduler->limit && !job->needs_no_slot)
            return;
        if (job->kind != NULL && !find_worker(scheduler, job))
            return;
    }
}

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, size_t limit)
{
    *scheduler = (struct scheduler){.limit = limit};
    worker_pool_init(&scheduler->pool, loop);
    list_init(&scheduler->waiting);
    list_init(&scheduler->running);
    uv_timer_init(loop, &scheduler->limit_timer);
    uv_timer_init(loop, &scheduler->backoff_timer);
}

void scheduler_close(struct scheduler *scheduler)
{
    assert(scheduler_is_idle(scheduler));
    worker_pool_trim(&scheduler->pool, 0);
    uv_close((uv_handle_t *)&scheduler->limit_timer, NULL);
    uv_close((uv_handle_t *)&scheduler->backoff_timer, NULL);
}

void scheduler_set_limit(struct scheduler *scheduler, size_t limit)
{
    scheduler->limit = limit;
    pump(scheduler);
}

bool scheduler_is_idle(const struct scheduler *scheduler)
{
    return scheduler->running_count + scheduler->waiting_count == 0;
}

void scheduler_submit(struct scheduler *scheduler, struct job *job)
{
    job->scheduler = scheduler;
    job->user = (struct worker_user){on_worker_frame, on_worker_death};
    move(job, JOB_WAITING);
    pump(scheduler);
}

void job_set_suspended(struct job *job, bool is_suspended)
{
    job->is_suspended = is_suspended;
    /* The timer fills the slots, once the same client's other jobs have been marked too. */
    watch_limits(job->scheduler);
}

void job_cancel(struct job *job)
{
    if (job->state == JOB_IDLE)
        return;
    if (job->worker != NULL)
        worker_pool_kill(job->worker);
    job->worker = NULL;
    move(job, JOB_IDLE);
    pump(job->scheduler);
}
