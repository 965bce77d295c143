#include "daemon/request/shared_compile.h"

#include "daemon/dedupe/dedupe.h"
#include "daemon/queue/queues.h"
#include "daemon/reports/record.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

/*
 * The key by which a request finds a compile to join. It includes the time and memory limits,
 * because a limit can decide the result.
 */
struct share_key {
    struct hash inputs;
    struct limits limits;
};

struct shared_compile {
    struct job job;
    struct keyed_request *keyed;
    struct compile_waiter *owner; /* the waiter that started the compile; null once it has left */
    struct list waiters;
    struct checked_compile checked;
    struct share_key key;
    struct share_key essence_key;
    bool is_joinable;
    bool is_awaitable; /* equivalent requests can find the compile under `essence_key` */
    bool has_skipped_optimizer;
    bool has_optimizer_key;
    struct hash optimizer_key;
    /*
     * If the optimizer was skipped: the `plain_us` of the earlier compile that stored the optimized
     * module.
     */
    uint64_t optimized_plain_us;
};

static struct shared_compile *shared_of(struct job *job)
{
    return CONTAINER_OF(job, struct shared_compile, job);
}

static struct share_key key_of(const struct keyed_request *keyed)
{
    const struct request_keys *keys = &keyed->keys;
    return (struct share_key){keyed->request.is_debug ? keys->spelled : keys->plain,
                              keyed->request.limits};
}

static struct share_key essence_key_of(const struct keyed_request *keyed)
{
    return (struct share_key){keyed->equivalence.key, keyed->request.limits};
}

static void add_waiter(struct shared_compile *shared, struct compile_waiter *waiter,
                       bool is_equivalent)
{
    waiter->is_equivalent = is_equivalent;
    waiter->shared = shared;
    list_append(&shared->waiters, &waiter->link);
}

/* Returns whether the result is also correct for `keyed`, which may spell its paths differently. */
static bool can_share(const struct shared_compile *shared, const struct result *result,
                      const struct keyed_request *keyed)
{
    const bool is_spelled_alike = hash_equal(keyed->keys.spelled, shared->keyed->keys.spelled);
    if (result->uncached != NULL)
        return false;
    if (result_is_lasting(result))
        return is_spelled_alike || (!result_shows_path(result, &shared->keyed->request) &&
                                    result_fits(result, &keyed->request));
    /*
     * Share a crash or an exceeded limit only if a worker ran the compile. What happens in one
     * client's environment may not happen in another's.
     */
    return is_spelled_alike && !shared->job.executor->depends_on_client;
}

static enum reply_origin origin_for(const struct shared_compile *shared,
                                    const struct result *result,
                                    const struct compile_waiter *waiter)
{
    if (waiter != shared->owner)
        return REPLY_JOINED;
    return result->uncached != NULL ? REPLY_UNCACHED : REPLY_COMPILED;
}

static void stop_taking_joiners(struct shared_compile *shared)
{
    if (shared->is_joinable)
        table_remove(&shared->keyed->daemon->shared_compiles, SLICE_OVER(shared->key));
    if (shared->is_awaitable)
        table_remove(&shared->keyed->daemon->shared_compiles, SLICE_OVER(shared->essence_key));
    shared->is_joinable = shared->is_awaitable = false;
}

/* Answers the waiters and frees the compile. If `result` is null, all waiters try again. */
static void complete(struct shared_compile *shared, const struct result *result)
{
    stop_taking_joiners(shared);
    while (!list_is_empty(&shared->waiters)) {
        struct compile_waiter *waiter =
            CONTAINER_OF(list_shift(&shared->waiters), struct compile_waiter, link);
        waiter->shared = NULL;
        if (result == NULL || waiter->is_equivalent ||
            (waiter != shared->owner && !can_share(shared, result, waiter->keyed))) {
            waiter->on_completed(waiter, NULL);
            continue;
        }
        const struct completion completion = {
            .reply = {.result = *result,
                      .origin = origin_for(shared, result, waiter),
                      .started_us = shared->job.started_us,
                      .finished_us = clock_now_us(),
                      .worker_pid = shared->job.process_id},
            .has_skipped_optimizer = shared->has_skipped_optimizer,
        };
        waiter->on_completed(waiter, &completion);
    }
    checked_compile_close(&shared->checked);
    keyed_request_release(shared->keyed);
    free(shared);
}

static void on_start(struct job *job)
{
    struct compile_waiter *owner = shared_of(job)->owner;
    if (job->executor->depends_on_client)
        owner->on_client_run(owner);
}

static struct slice on_optimizing(struct job *job, struct arena *arena, struct hash input)
{
    struct shared_compile *shared = shared_of(job);
    const struct keyed_request *keyed = shared->keyed;
    shared->optimizer_key =
        key_for_optimizer(&keyed->request, keyed->toolchain->identity.id, input);
    shared->has_optimizer_key = true;
    struct entry entry;
    shared->has_skipped_optimizer =
        keyed_request_uses_cache(keyed) &&
        store_get(&keyed->daemon->store, arena, SLICE_OVER(shared->optimizer_key), &entry);
    if (!shared->has_skipped_optimizer)
        return SLICE("");
    /*
     * The record holds the `plain_us` of the compile that stored the entry. An entry from an
     * earlier release has an empty record, which reads as 0.
     */
    shared->optimized_plain_us =
        wire_get_number(&(struct wire_reader){.rest = entry.record}, INT64_MAX);
    return entry.module;
}

static void store_result(const struct shared_compile *shared, const struct result *result)
{
    const struct stored_result stored = keyed_request_keep(shared->keyed, result);
    dedupe_take_compiled(shared->keyed, result, &stored);
    if (shared->job.self_check != NULL)
        self_check_note(shared->job.self_check, stored);
    if (shared->checked.workers != NULL && shared->checked.phase == CHECKED_ON_WORKER)
        self_check_note(shared->checked.self_check, stored);
    if (!shared->has_optimizer_key || shared->has_skipped_optimizer ||
        result->outcome != OUTCOME_SUCCESS)
        return;
    struct buf record = {0};
    wire_put_number(&record, result->plain_us);
    store_put(&shared->keyed->daemon->store, SLICE_OVER(shared->optimizer_key),
              &(struct entry){.record = buf_slice(&record), .module = result->artifact});
    buf_close(&record);
}

/*
 * Returns why the result may depend on something that is not in the request's key, and so must not
 * be cached; or null. This concerns the dialects that list candidates.
 */
static const char *why_key_falls_short(const struct shared_compile *shared,
                                       const struct result *result)
{
    const struct request *request = &shared->keyed->request;
    const struct checked_compile *checked = &shared->checked;
    const bool is_from_worker = checked->workers != NULL && checked->phase == CHECKED_ON_WORKER;
    if (request->is_scan_partial && !is_from_worker && !checked->has_all_candidates)
        return "an include could not be scanned";
    return result_shows_unkeyed_path(result, request) ? "the result shows an absolute path" : NULL;
}

static void on_compiled(struct shared_compile *shared, struct result result)
{
    const struct keyed_request *keyed = shared->keyed;
    const struct identity *identity = &keyed->toolchain->identity;
    if (!result_fits(&result, &keyed->request)) {
        result = (struct result){0};
        result_fail(&result, OUTCOME_FAULT, "the compiler's answer does not fit the request");
    }
    if (shared->optimized_plain_us > result.plain_us)
        result_set_plain_time(&result, shared->optimized_plain_us, result_start_up_us(&result));
    if (keyed->request.uncached != NULL) {
        result.uncached = keyed->request.uncached;
    } else if (!identity_is_current(identity)) {
        /* A newly started worker may have loaded either the old or the new toolchain. */
        result.uncached = "the toolchain changed during the compile";
        worker_pool_retire(&keyed->daemon->workers.pool, &identity->worker);
        if (!shared->job.executor->depends_on_client && shared->owner != NULL &&
            shared->owner->can_start_over) {
            complete(shared, NULL);
            return;
        }
    }
    if (result.uncached == NULL && result_is_lasting(&result))
        result.uncached = why_key_falls_short(shared, &result);
    if (result.uncached == NULL && result_is_lasting(&result))
        store_result(shared, &result);
    else
        dedupe_take_compiled(shared->keyed, &result, NULL);
    if (shared->job.first_crash[0] != '\0' && result.outcome != OUTCOME_CRASH)
        record_failure(
            keyed, &(struct result){.outcome = OUTCOME_CRASH, .cause = shared->job.first_crash});
    complete(shared, &result);
}

static void hand_to_client(struct shared_compile *shared)
{
    struct job *job = &shared->job;
    job->kind = JOB_COMPILE;
    job->executor = shared->owner->client_executor;
    job->overflow = NULL;
    job->self_check = NULL;
    job->goes_first = true;
    job->first_crash[0] = '\0';
    scheduler_submit(&shared->keyed->daemon->scheduler, job);
}

/*
 * Returns whether the client must now run its compiler, because the job that has ended was only an
 * include-depth check, or a worker's compile that the executable must repeat or confirm.
 */
static bool needs_client(struct shared_compile *shared, const struct result *result)
{
    struct checked_compile *checked = &shared->checked;
    /*
     * Let the client run its compiler, unless the check exceeded a limit. Only in that case might
     * the includes recurse forever.
     */
    if (shared->job.kind == JOB_CHECK_INCLUDE_DEPTH)
        return result->outcome != OUTCOME_LIMIT;
    if (checked->workers == NULL)
        return false;
    if (checked->phase == CHECKED_ON_WORKER)
        return checked_compile_needs_executable(checked, result);
    checked_compile_compare(checked, result);
    return false;
}

static void on_done(struct job *job, const struct result *result)
{
    struct shared_compile *shared = shared_of(job);
    /*
     * While this job ran, a self-check failed for the fork server or helper that produced the
     * result. Discard the result, and let the waiters try again.
     */
    if (job->self_check != NULL && job->self_check->failure != NULL) {
        complete(shared, NULL);
        return;
    }
    if (needs_client(shared, result))
        hand_to_client(shared);
    else
        on_compiled(shared, *result);
}

static const struct job_handlers handlers = {on_start, on_optimizing, on_done};

static bool join(struct compile_waiter *waiter, struct share_key key, bool is_equivalent)
{
    const struct keyed_request *keyed = waiter->keyed;
    struct shared_compile *shared = table_get(&keyed->daemon->shared_compiles, SLICE_OVER(key));
    /*
     * A nested request (one sent by a running compiler) must not wait for another job, because that
     * compiler may hold the last slot.
     */
    if (shared == NULL || !keyed_request_uses_cache(keyed) || keyed->is_nested)
        return false;
    add_waiter(shared, waiter, is_equivalent);
    job_add_client(&shared->job, keyed->client_id);
    return true;
}

bool shared_compile_join(struct compile_waiter *waiter)
{
    return join(waiter, key_of(waiter->keyed), false);
}

bool shared_compile_await_equivalent(struct compile_waiter *waiter)
{
    return dedupe_may_share(waiter->keyed) && join(waiter, essence_key_of(waiter->keyed), true);
}

static void start_taking_joiners(struct shared_compile *shared)
{
    struct table *compiles = &shared->keyed->daemon->shared_compiles;
    table_put(compiles, SLICE_OVER(shared->key), shared);
    shared->essence_key = essence_key_of(shared->keyed);
    shared->is_awaitable = dedupe_may_share(shared->keyed) &&
                           table_get(compiles, SLICE_OVER(shared->essence_key)) == NULL;
    if (shared->is_awaitable)
        table_put(compiles, SLICE_OVER(shared->essence_key), shared);
}

void shared_compile_start(struct compile_waiter *waiter)
{
    struct keyed_request *keyed = waiter->keyed;
    struct services *daemon = keyed->daemon;
    struct shared_compile *shared = MEM_NEW(struct shared_compile);
    *shared = (struct shared_compile){
        .job = {.handlers = &handlers,
                .executor = &daemon->workers.executor,
                .request = &keyed->request,
                .toolchain = &keyed->toolchain->identity,
                .client_id = keyed->client_id,
                .request_id = keyed->id,
                .needs_no_slot = keyed->is_nested},
        .keyed = keyed_request_retain(keyed),
        .owner = waiter,
        .key = key_of(keyed),
        .is_joinable = keyed_request_uses_cache(keyed) && !keyed->is_nested,
    };
    /*
     * If the includes have a cycle, preprocess the source in a worker first. A worker stops at the
     * depth limit, whereas the client's compiler would follow an endless cycle until memory runs
     * out.
     */
    if (keyed->mode != MODE_RESIDENT && request_has_cycle(&keyed->request))
        shared->job.kind = JOB_CHECK_INCLUDE_DEPTH;
    else if (keyed->mode != MODE_RESIDENT &&
             !checked_compile_start(&shared->checked, &daemon->checked_workers,
                                    shared->job.toolchain, &keyed->request))
        shared->job.executor = waiter->client_executor;
    else
        shared->job.overflow = queues_overflow_for(keyed->queue, &shared->job);
    list_init(&shared->waiters);
    add_waiter(shared, waiter, false);
    if (shared->is_joinable)
        start_taking_joiners(shared);
    scheduler_submit(&daemon->scheduler, &shared->job);
}

void shared_compile_set_suspended(struct compile_waiter *waiter, bool is_suspended)
{
    struct shared_compile *shared = waiter->shared;
    if (shared == NULL || shared->owner != waiter || !shared->job.executor->depends_on_client)
        return;
    job_set_suspended(&shared->job, is_suspended);
    if (!is_suspended)
        return;
    stop_taking_joiners(shared);
    /* The owner is first in the list, so this loop removes all other waiters. */
    while (waiter->link.next != &shared->waiters) {
        struct compile_waiter *other = CONTAINER_OF(waiter->link.next, struct compile_waiter, link);
        list_remove(&other->link);
        other->shared = NULL;
        other->on_completed(other, NULL);
    }
}

void shared_compile_leave(struct compile_waiter *waiter, enum leave_reason leave_reason)
{
    struct shared_compile *shared = waiter->shared;
    if (shared == NULL)
        return;
    waiter->shared = NULL;
    list_remove(&waiter->link);
    if (shared->owner == waiter)
        shared->owner = NULL;

    const bool is_wanted = !list_is_empty(&shared->waiters) ||
                           (leave_reason == LEAVE_ANSWERED && shared->job.state == JOB_RUNNING);
    const bool can_go_on = shared->owner != NULL || shared->keyed->mode == MODE_RESIDENT;
    if (!is_wanted || !can_go_on) {
        job_cancel(&shared->job);
        complete(shared, NULL);
    }
}
