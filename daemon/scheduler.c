#include "daemon/scheduler.h"

#include "proto/platform/clock.h"
#include "proto/platform/log.h"

#include <assert.h>
#include <stdio.h>

/*
 * A job that has been given back this many times runs locally. Without this limit, a job that
 * helpers keep giving back would be resent as fast as the network allows.
 */
enum { MAX_GIVE_BACKS = 3 };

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
    if (job->state == JOB_WAITING)
        waiting_jobs_remove(&scheduler->waiting, job);
    else if (job->state != JOB_IDLE)
        list_remove(&job->link);
    if (job->state == JOB_RUNNING || job->state == JOB_SENT)
        job->execution = NULL;
    job->has_answer = false;
    if (state == JOB_RUNNING)
        list_append(&scheduler->running, &job->link);
    else if (state == JOB_SENT)
        list_append(&scheduler->sent, &job->link);
    else if (state == JOB_WAITING)
        waiting_jobs_add(&scheduler->waiting, job);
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

/*
 * Stops the first running job that has exceeded a limit, and returns whether there was such a job.
 * Only one job is stopped, because the job's callback may change the list.
 */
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
    return waiting_jobs_next(&scheduler->waiting);
}

static bool start_job(struct job *job)
{
    job->execution = job->executor->start(job->executor, job);
    if (job->execution == NULL)
        return false;
    waiting_jobs_end_turn(&job->scheduler->waiting, job);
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

/*
 * Takes back one sent job for a free slot: the oldest if it is overdue, or else the newest if no
 * job is waiting. The newest job is the least likely to have been started by a helper.
 */
static void take_back_one(struct scheduler *scheduler)
{
    const struct job *next = scheduler_next_job(scheduler);
    struct job *job = find_unanswered(scheduler, OLDEST_SENT);
    if (job == NULL)
        return;
    /*
     * Take no job back if its client already has a waiting job with `goes_first`. A client starts
     * one job in each turn, so a second such job would only wait.
     */
    const struct job *first = waiting_jobs_first_of(&scheduler->waiting, job->client_id);
    if (first != NULL && first->goes_first)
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

static bool send_job(struct job *job)
{
    job->execution = job->overflow->start(job->overflow, job);
    if (job->execution == NULL)
        return false;
    set_state(job, JOB_SENT);
    job->started_us = clock_now_us();
    start_limit_timer(job->scheduler);
    return true;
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
    waiting_jobs_send(&scheduler->waiting, scheduler->limit, send_job);
}

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, size_t limit)
{
    *scheduler = (struct scheduler){.limit = limit};
    waiting_jobs_init(&scheduler->waiting);
    list_init(&scheduler->running);
    list_init(&scheduler->sent);
    uv_timer_init(loop, &scheduler->limit_timer);
}

void scheduler_close(struct scheduler *scheduler)
{
    assert(scheduler_is_idle(scheduler));
    waiting_jobs_close(&scheduler->waiting);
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

void job_add_client(struct job *job, uint64_t client_id)
{
    struct waiting_jobs *waiting = &job->scheduler->waiting;
    if (job->state != JOB_WAITING || waiting_jobs_first_of(waiting, client_id) != NULL ||
        waiting_jobs_first_of(waiting, job->client_id) == job)
        return;
    waiting_jobs_remove(waiting, job);
    job->client_id = client_id;
    waiting_jobs_add(waiting, job);
}

void job_set_suspended(struct job *job, bool is_suspended)
{
    const bool changes_place = job->state == JOB_WAITING && job->is_suspended != is_suspended;
    if (changes_place)
        waiting_jobs_remove(&job->scheduler->waiting, job);
    job->is_suspended = is_suspended;
    if (changes_place)
        waiting_jobs_add(&job->scheduler->waiting, job);
    /*
     * Let the timer fill the freed slot. Filling it now could start another job of the same client,
     * before the caller has suspended that job too.
     */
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
    /*
     * Fill the freed slot, but let the timer take back sent jobs. If a whole build is being
     * cancelled, its sent jobs are about to be cancelled too.
     */
    fill_slots(job->scheduler, false);
}
