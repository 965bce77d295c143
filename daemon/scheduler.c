#include "daemon/scheduler.h"

#include "proto/platform/clock.h"
#include "proto/platform/log.h"

#include <assert.h>
#include <stdio.h>

/* A job that helpers keep giving back would otherwise go round at the network's speed. */
enum { MAX_GIVE_BACKS = 3 };

/* Jobs that need no slot stay in front, so that they never wait behind one that does. */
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

static void set_state(struct job *job, enum job_state state)
{
    struct scheduler *scheduler = job->scheduler;
    assert(state != job->state &&
           ((state != JOB_RUNNING && state != JOB_SENT) || job->state == JOB_WAITING));
    scheduler->waiting_count += (size_t)(state == JOB_WAITING) - (job->state == JOB_WAITING);
    scheduler->running_count += (size_t)(state == JOB_RUNNING) - (job->state == JOB_RUNNING);
    scheduler->sent_count += (size_t)(state == JOB_SENT) - (job->state == JOB_SENT);
    if (job->state != JOB_IDLE)
        list_remove(&job->link);
    if (job->state == JOB_RUNNING || job->state == JOB_SENT)
        job->execution = NULL;
    job->has_answer = false;
    if (state == JOB_RUNNING)
        list_append(&scheduler->running, &job->link);
    else if (state == JOB_SENT)
        list_append(&scheduler->sent, &job->link);
    else if (state == JOB_WAITING)
        enqueue(scheduler, job);
    job->state = state;
}

void job_finish(struct job *job, const struct result *result)
{
    struct scheduler *scheduler = job->scheduler;
    set_state(job, JOB_IDLE);
    job->handlers->on_done(job, result);
    scheduler_start_jobs(scheduler);
}

void job_fail(struct job *job, enum outcome outcome, const char *cause)
{
    log_printf("%s: %s", job->request->source_name, cause);
    struct result result = {0};
    result_fail(&result, outcome, cause);
    job_finish(job, &result);
}

void job_retry(struct job *job, const char *cause)
{
    if (job->first_crash[0] != '\0') {
        job_fail(job, OUTCOME_CRASH, cause);
        return;
    }
    log_printf("%s: %s; trying again", job->request->source_name, cause);
    snprintf(job->first_crash, sizeof job->first_crash, "%s", cause);
    job->goes_first = true;
    set_state(job, JOB_WAITING);
    scheduler_start_jobs(job->scheduler);
}

void job_give_back(struct job *job)
{
    if (++job->give_back_count >= MAX_GIVE_BACKS)
        job->overflow = NULL;
    job->goes_first = true;
    set_state(job, JOB_WAITING);
    scheduler_start_jobs(job->scheduler);
}

/* Ends only the first job that is past a limit, because its callback may change the list. */
static bool stop_one_past_limit(struct scheduler *scheduler, struct arena *arena)
{
    LIST_EACH (link, &scheduler->running) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (job->is_suspended)
            job->started_us = clock_now_us();
        const char *cause = job->executor->check_limits(job->execution, arena);
        if (cause == NULL)
            continue;
        job->executor->cancel(job->execution);
        job_fail(job, OUTCOME_LIMIT, cause);
        return true;
    }
    return false;
}

static void on_limit_timer(uv_timer_t *timer)
{
    struct scheduler *scheduler = CONTAINER_OF(timer, struct scheduler, limit_timer);
    struct arena arena = {0};
    while (stop_one_past_limit(scheduler, &arena))
        arena_close(&arena);
    scheduler_start_jobs(scheduler);
    if (scheduler->running_count + scheduler->sent_count == 0)
        uv_timer_stop(timer);
}

static void start_limit_timer(struct scheduler *scheduler)
{
    if (!uv_is_active((uv_handle_t *)&scheduler->limit_timer))
        uv_timer_start(&scheduler->limit_timer, on_limit_timer, LIMIT_CHECK_INTERVAL_MS,
                       LIMIT_CHECK_INTERVAL_MS);
}

struct job *scheduler_next_job(const struct scheduler *scheduler)
{
    LIST_EACH (link, &scheduler->waiting) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (!job->is_suspended)
            return job;
    }
    return NULL;
}

static bool start_job(struct job *job)
{
    job->execution = job->executor->start(job->executor, job);
    if (job->execution == NULL)
        return false;
    set_state(job, JOB_RUNNING);
    job->started_us = clock_now_us();
    if (job->handlers->on_start != NULL)
        job->handlers->on_start(job);
    start_limit_timer(job->scheduler);
    return true;
}

enum sent_order { OLDEST_SENT, NEWEST_SENT };

static struct job *find_unanswered(const struct scheduler *scheduler, enum sent_order order)
{
    const struct list *head = &scheduler->sent;
    for (struct list *link = order == OLDEST_SENT ? head->next : head->previous; link != head;
         link = order == OLDEST_SENT ? link->next : link->previous) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (!job->has_answer)
            return job;
    }
    return NULL;
}

static bool is_overdue(struct job *job)
{
    struct arena arena = {0};
    const bool is_late = job->overflow->check_limits(job->execution, &arena) != NULL;
    arena_close(&arena);
    return is_late;
}

/* For a free slot. The job that was sent last is the least likely to have been started. */
static void take_back_one(struct scheduler *scheduler)
{
    const struct job *next = scheduler_next_job(scheduler);
    struct job *job = find_unanswered(scheduler, OLDEST_SENT);
    if (job == NULL || (next != NULL && next->goes_first))
        return;
    if (!is_overdue(job)) {
        if (next != NULL)
            return;
        job = find_unanswered(scheduler, NEWEST_SENT);
    }
    job->overflow->cancel(job->execution);
    job->overflow = NULL;
    job->goes_first = true;
    set_state(job, JOB_WAITING);
}

static void send_overflow(struct scheduler *scheduler)
{
    size_t kept = 0;
    LIST_EACH (link, &scheduler->waiting) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        if (job->is_suspended || ++kept <= scheduler->limit || job->overflow == NULL)
            continue;
        job->execution = job->overflow->start(job->overflow, job);
        if (job->execution == NULL)
            continue;
        set_state(job, JOB_SENT);
        job->started_us = clock_now_us();
        start_limit_timer(scheduler);
    }
}

static void fill_slots(struct scheduler *scheduler, bool may_take_back)
{
    for (;;) {
        const bool has_slot = slots_taken(scheduler) < scheduler->limit;
        if (has_slot && may_take_back)
            take_back_one(scheduler);
        struct job *job = scheduler_next_job(scheduler);
        if (job == NULL || !(has_slot || job->needs_no_slot) || !start_job(job))
            return;
    }
}

void scheduler_start_jobs(struct scheduler *scheduler)
{
    fill_slots(scheduler, true);
    send_overflow(scheduler);
}

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, size_t limit)
{
    *scheduler = (struct scheduler){.limit = limit};
    list_init(&scheduler->waiting);
    list_init(&scheduler->running);
    list_init(&scheduler->sent);
    uv_timer_init(loop, &scheduler->limit_timer);
}

void scheduler_close(struct scheduler *scheduler)
{
    assert(scheduler_is_idle(scheduler));
    uv_close((uv_handle_t *)&scheduler->limit_timer, NULL);
}

void scheduler_set_limit(struct scheduler *scheduler, size_t limit)
{
    scheduler->limit = limit;
    scheduler_start_jobs(scheduler);
}

bool scheduler_is_idle(const struct scheduler *scheduler)
{
    return scheduler->running_count + scheduler->waiting_count + scheduler->sent_count == 0;
}

void scheduler_submit(struct scheduler *scheduler, struct job *job)
{
    job->scheduler = scheduler;
    set_state(job, JOB_WAITING);
    scheduler_start_jobs(scheduler);
}

void job_set_suspended(struct job *job, bool is_suspended)
{
    job->is_suspended = is_suspended;
    /* Filling the slot now could start another job of the same client, before it is marked too. */
    start_limit_timer(job->scheduler);
}

void job_cancel(struct job *job)
{
    if (job->state == JOB_IDLE)
        return;
    if (job->state == JOB_RUNNING)
        job->executor->cancel(job->execution);
    else if (job->state == JOB_SENT)
        job->overflow->cancel(job->execution);
    set_state(job, JOB_IDLE);
    /* Sent jobs are left to the timer, since a cancelled build is about to cancel those too. */
    fill_slots(job->scheduler, false);
}
