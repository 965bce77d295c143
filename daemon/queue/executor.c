#include "daemon/queue/executor.h"

#include "daemon/queue/layout.h"
#include "proto/base/moving_average.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

enum {
    /*
     * For each slot of a helper, the helper holds two jobs, and three more wait in the Redis stream
     * in case the client stalls.
     */
    JOBS_PER_SLOT = 5,
    /*
     * The window also covers this many round trips to Redis, which is about how long network
     * latency delays a job and its answer.
     */
    ROUND_TRIPS = 3,
    MIN_PATIENCE_US = 2000000,
    PATIENCE_IN_TURNAROUNDS = 8,
    AVERAGE_PARTS = 8,
};

enum run_state {
    RUN_SENT,
    RUN_ANSWERED,
    RUN_HELD,     /* the result waits for the check of another result from the same helper */
    RUN_CHECKING, /* `check` is compiling the job again locally */
};

struct queue_run {
    struct execution execution;
    struct queue_executor *executor;
    enum run_state state;
    struct delivery delivery;
    struct list link; /* in the executor's `sent`, or in its helper's `held` */

    struct known_helper *known; /* the helper that answered */
    struct arena arena;
    struct result result;
    struct job check;
};

static void leave_sent(struct queue_run *run)
{
    list_remove(&run->link);
    run->executor->sent_count--;
    run->state = RUN_ANSWERED;
}

/* Frees the run and returns its job, which the scheduler still counts as sent. */
static struct job *free_run(struct queue_run *run)
{
    struct job *job = run->execution.job;
    list_remove(&run->link);
    run->executor->run_count--;
    arena_close(&run->arena);
    free(run);
    return job;
}

enum next_try { TRY_ANYWHERE, TRY_LOCALLY };

static void give_back(struct queue_run *run, enum next_try next_try)
{
    queue_count(run->executor->queue, TOTAL_TAKEN_BACK);
    struct job *job = free_run(run);
    if (next_try == TRY_LOCALLY)
        job->overflow = NULL;
    job_give_back(job);
}

/* Finishes the job. `result` may point into the run's arena, so that arena is closed last. */
static void finish(struct queue_run *run, const struct result *result)
{
    struct arena arena = run->arena;
    const struct result kept = *result;
    run->arena = (struct arena){0};
    job_finish(free_run(run), &kept);
    arena_close(&arena);
}

static void accept_result(struct queue_run *run)
{
    queue_count(run->executor->queue, TOTAL_DONE);
    run->execution.job->self_check = run->known->self_check;
    finish(run, &run->result);
}

static bool is_same_result(const struct result *local, const struct result *other)
{
    return local->outcome == OUTCOME_SUCCESS && local->diagnostics.size == 0 &&
           slice_equal(local->artifact, other->artifact) &&
           include_trace_equal(&local->trace, &other->trace);
}

static void judge(struct queue_run *run);

/*
 * Judges the results that were held until the helper's first check ended. Judging one run may end
 * other runs, so the loop takes the head of the list afresh each time.
 */
static void judge_held(struct known_helper *known)
{
    while (!list_is_empty(&known->held) && !known->is_being_proven)
        judge(CONTAINER_OF(list_shift(&known->held), struct queue_run, link));
}

static void end_check(struct queue_run *run)
{
    run->executor->queue->check_count--;
    run->known->is_being_proven = false;
}

static void on_checked(struct job *check, const struct result *local)
{
    struct queue_run *run = CONTAINER_OF(check, struct queue_run, check);
    struct queue *queue = run->executor->queue;
    struct known_helper *known = run->known;
    end_check(run);
    /*
     * If the local compile crashed or exceeded a limit, or the toolchain has changed, the
     * comparison says nothing about the helper.
     */
    if (!result_is_lasting(local) || !identity_is_current(check->toolchain)) {
        queue_count(queue, TOTAL_TAKEN_BACK);
        check_schedule_repeat(&known->self_check->schedule);
    } else if (is_same_result(local, &run->result)) {
        queue_count(queue, TOTAL_CHECKED);
        queue_count(queue, TOTAL_DONE);
        check_schedule_pass(&known->self_check->schedule);
    } else {
        queue_count(queue, TOTAL_CHECKED);
        queue_count(queue, TOTAL_TAKEN_BACK);
        queue_distrust(queue, known, check);
    }
    finish(run, local);
    judge_held(known);
}

/*
 * Compiles the job again locally, to compare the results. This local job has no on_optimizing
 * handler, so that it reuses nothing from the store.
 */
static void start_check(struct queue_run *run)
{
    static const struct job_handlers handlers = {.on_done = on_checked};
    const struct job *job = run->execution.job;
    run->state = RUN_CHECKING;
    run->executor->queue->check_count++;
    run->known->is_being_proven = run->known->self_check->schedule.needs_proof;
    run->check = (struct job){
        .handlers = &handlers,
        .executor = job->executor,
        .request = job->request,
        .toolchain = job->toolchain,
        .client_id = job->client_id,
        .goes_first = true,
    };
    scheduler_submit(job->scheduler, &run->check);
}

/*
 * Returns whether to compare this result with a local compile. Apart from each helper's first
 * check, only one check runs at a time, so that the local cores do not limit the throughput of many
 * helpers.
 */
static bool needs_check(const struct queue_run *run)
{
    struct check_schedule *schedule = &run->known->self_check->schedule;
    return (schedule->needs_proof || run->executor->queue->check_count == 0) &&
           check_schedule_take(schedule);
}

/* Decides whether a well-formed result is accepted, checked, held or given back. */
static void judge(struct queue_run *run)
{
    struct known_helper *known = run->known;
    if (known->self_check->failure != NULL) {
        give_back(run, TRY_ANYWHERE);
    } else if (known->is_being_proven) {
        run->state = RUN_HELD;
        list_append(&known->held, &run->link);
        scheduler_start_jobs(run->execution.job->scheduler);
    } else if (needs_check(run)) {
        start_check(run);
    } else {
        accept_result(run);
    }
}

static void take_result(struct queue_run *run, const struct queue_answer *answer)
{
    struct queue_executor *executor = run->executor;
    struct job *job = run->execution.job;
    const struct sha256 key = queue_result_key(job->request, executor->toolchain, content_sha256);
    const enum queue_verdict verdict =
        queue_result_open(&run->arena, &key, answer->envelope, job->request, &run->result);
    if (verdict == QUEUE_RESULT_DAMAGED)
        session_note_error(&executor->queue->sender.session,
                           "a result is damaged, or belongs to another job");
    run->known = queue_known_helper(executor->queue, answer->helper);
    if (verdict != QUEUE_RESULT_USABLE || run->known == NULL) {
        give_back(run, TRY_LOCALLY);
        return;
    }
    const uint64_t turnaround_us = clock_now_us() - job->started_us;
    run->result.cpu_us = run->result.compile_us = MIN_OF(answer->compile_us, turnaround_us);
    executor->compile_us =
        moving_average_us(executor->compile_us, run->result.compile_us, AVERAGE_PARTS);
    executor->turnaround_us =
        moving_average_us(executor->turnaround_us, turnaround_us, AVERAGE_PARTS);
    job->has_answer = true;
    judge(run);
}

void queue_executor_take_answer(struct delivery *delivery, const struct queue_answer *answer)
{
    struct queue_run *run = CONTAINER_OF(delivery, struct queue_run, delivery);
    leave_sent(run);
    if (answer == NULL || answer->status == QUEUE_LACKS_FILE || answer->status == QUEUE_DECLINED)
        give_back(run, TRY_ANYWHERE);
    else if (answer->status == QUEUE_COMPILED)
        take_result(run, answer);
    else
        give_back(run, TRY_LOCALLY);
}

static struct execution *start(struct executor *interface, struct job *job)
{
    struct queue_executor *executor = CONTAINER_OF(interface, struct queue_executor, executor);
    struct sender *sender = &executor->queue->sender;
    if (executor->sent_count >= executor->window || !sender_can_send(sender))
        return NULL;
    struct queue_run *run = MEM_NEW(struct queue_run);
    *run = (struct queue_run){.execution.job = job, .executor = executor};
    if (!sender_send(sender, &run->delivery, executor->stream, job->request, content_sha256)) {
        free(run);
        job->overflow = NULL;
        return NULL;
    }
    list_append(&executor->sent, &run->link);
    executor->sent_count++;
    executor->run_count++;
    queue_count(executor->queue, TOTAL_SENT);
    return &run->execution;
}

static void withdraw(struct queue_run *run)
{
    sender_withdraw(&run->executor->queue->sender, &run->delivery);
    leave_sent(run);
}

/*
 * If this cancels a helper's first check, the results that were held for that check are judged at
 * the next queue_executor_update().
 */
static void cancel(struct execution *execution)
{
    struct queue_run *run = CONTAINER_OF(execution, struct queue_run, execution);
    if (run->state == RUN_SENT) {
        withdraw(run);
    } else if (run->state == RUN_CHECKING) {
        end_check(run);
        job_cancel(&run->check);
    }
    queue_count(run->executor->queue, TOTAL_TAKEN_BACK);
    free_run(run);
}

static const char *check_limits(struct execution *execution, struct arena *arena)
{
    (void)arena;
    const struct queue_run *run = CONTAINER_OF(execution, struct queue_run, execution);
    const uint64_t patience_us =
        MAX_OF(MIN_PATIENCE_US, PATIENCE_IN_TURNAROUNDS * run->executor->turnaround_us);
    return clock_now_us() - execution->job->started_us > patience_us ? "it is overdue" : NULL;
}

static void size_window(struct queue_executor *executor)
{
    const struct queue *queue = executor->queue;
    size_t slots = 0;
    for (size_t i = 0; i < queue->sender.roster.members.count; i++) {
        const struct roster_member *member = &queue->sender.roster.members.items[i];
        if (text_equal(member->toolchain, executor->toolchain) &&
            queue_believes(queue, member->helper))
            slots += member->slots;
    }
    executor->helper_slots = slots;
    executor->window = JOBS_PER_SLOT * slots +
                       ROUND_TRIPS * session_jobs_per_round_trip(&queue->sender.session, slots,
                                                                 executor->compile_us);
}

struct queue_executor *queue_executor_for(struct queue *queue, const char *toolchain)
{
    for (size_t i = 0; i < queue->executors.count; i++) {
        if (text_equal(queue->executors.items[i]->toolchain, toolchain))
            return queue->executors.items[i];
    }
    struct queue_executor *executor = ARENA_NEW(&queue->arena, struct queue_executor, 1);
    *executor = (struct queue_executor){
        .executor = {.start = start, .cancel = cancel, .check_limits = check_limits},
        .queue = queue,
        .toolchain = arena_text(&queue->arena, toolchain),
        .stream = arena_printf(&queue->arena, QUEUE_JOBS_PREFIX "%s", toolchain),
        .compile_us = QUEUE_USUAL_COMPILE_US,
    };
    list_init(&executor->sent);
    size_window(executor);
    VEC_PUSH(&queue->arena, &queue->executors, executor);
    return executor;
}

void queue_executor_update(struct queue_executor *executor)
{
    struct queue *queue = executor->queue;
    size_window(executor);
    while (executor->helper_slots == 0 && executor->sent_count > 0) {
        struct queue_run *run = CONTAINER_OF(list_pop(&executor->sent), struct queue_run, link);
        withdraw(run);
        give_back(run, TRY_ANYWHERE);
    }
    for (size_t i = 0; i < queue->known_helpers.count; i++)
        judge_held(queue->known_helpers.items[i]);
}
