#include "daemon/flight.h"

#include "daemon/journal.h"
#include "proto/base/clock.h"

#include <stdlib.h>

/* Requests share a compile only under equal limits, since a limit can be its result. */
struct flight_key {
    struct hash inputs;
    struct limits limits;
};

struct flight {
    struct job job;
    struct order *order;
    struct passenger *pilot; /* the one whose order it is; null once that one has left */
    struct list passengers;
    struct flight_key key;
    bool is_listed;
    bool is_checking_depth;
    bool has_skipped_optimizer;
    bool has_optimizer_key;
    struct hash optimizer_key;
};

static struct flight *flight_of(struct job *job)
{
    return CONTAINER_OF(job, struct flight, job);
}

static struct flight_key key_of(const struct order *order)
{
    const struct request_keys *keys = &order->keys;
    return (struct flight_key){order->request.is_debug ? keys->spelled : keys->plain,
                               order->request.limits};
}

static void board(struct flight *flight, struct passenger *passenger)
{
    passenger->flight = flight;
    list_append(&flight->passengers, &passenger->link);
}

/* Whether the flight's result is also right for `order`, which may spell its paths otherwise. */
static bool can_share(const struct flight *flight, const struct result *result,
                      const struct order *order)
{
    const bool is_spelled_alike = hash_equal(order->keys.spelled, flight->order->keys.spelled);
    if (result->uncached != NULL)
        return false;
    if (result_is_lasting(result))
        return is_spelled_alike || (!result_shows_path(result, &flight->order->request) &&
                                    result_fits(result, &order->request));
    /* What befell a compiler that one client ran says nothing of another's. */
    return is_spelled_alike && flight->job.kind != NULL;
}

static enum reply_origin origin_for(const struct flight *flight, const struct result *result,
                                    const struct passenger *passenger)
{
    if (passenger != flight->pilot)
        return REPLY_JOINED;
    return result->uncached != NULL ? REPLY_UNCACHED : REPLY_COMPILED;
}

static void unlist(struct flight *flight)
{
    if (flight->is_listed)
        table_remove(&flight->order->services->flights, SLICE_OVER(flight->key));
    flight->is_listed = false;
}

/* Frees the flight. With a null result, its passengers are told to try again. */
static void land(struct flight *flight, const struct result *result)
{
    unlist(flight);
    while (!list_is_empty(&flight->passengers)) {
        struct passenger *passenger =
            CONTAINER_OF(list_shift(&flight->passengers), struct passenger, link);
        passenger->flight = NULL;
        if (result == NULL ||
            (passenger != flight->pilot && !can_share(flight, result, passenger->order))) {
            passenger->on_landed(passenger, NULL);
            continue;
        }
        const struct landing landing = {
            .reply = {*result, origin_for(flight, result, passenger), flight->job.started_us,
                      clock_now_us(), flight->job.worker_pid},
            .has_skipped_optimizer = flight->has_skipped_optimizer,
        };
        passenger->on_landed(passenger, &landing);
    }
    order_release(flight->order);
    free(flight);
}

static void on_start(struct job *job, struct buf *task)
{
    struct flight *flight = flight_of(job);
    struct request request = flight->order->request;
    if (flight->is_checking_depth) {
        request.product = PRODUCT_PREPROCESSED;
        request.flags.count = request.dialect == DIALECT_GLSLC ? request.flags.count : 0;
    }
    if (task != NULL)
        message_put_task(task, &request);
    else
        flight->pilot->on_run(flight->pilot);
}

static struct slice on_optimizing(struct job *job, struct arena *arena, struct hash input)
{
    struct flight *flight = flight_of(job);
    const struct order *order = flight->order;
    flight->optimizer_key =
        key_for_optimizer(&order->request, order->toolchain->identity.id, input);
    flight->has_optimizer_key = true;
    struct entry entry;
    flight->has_skipped_optimizer =
        order_uses_cache(order) &&
        store_get(&order->services->store, arena, SLICE_OVER(flight->optimizer_key), &entry);
    return flight->has_skipped_optimizer ? entry.module : SLICE("");
}

static void keep(const struct flight *flight, const struct result *result)
{
    order_keep(flight->order, result);
    if (flight->has_optimizer_key && !flight->has_skipped_optimizer &&
        result->outcome == OUTCOME_SUCCESS)
        store_put(&flight->order->services->store, SLICE_OVER(flight->optimizer_key),
                  &(struct entry){.record = SLICE(""), .module = result->artifact});
}

static void on_compiled(struct flight *flight, struct result result)
{
    const struct order *order = flight->order;
    const struct identity *identity = &order->toolchain->identity;
    if (!result_fits(&result, &order->request)) {
        result = (struct result){0};
        result_fail(&result, OUTCOME_FAULT, "the compiler's answer does not fit the request");
    }
    if (order->request.uncached != NULL) {
        result.uncached = order->request.uncached;
    } else if (!identity_is_current(identity)) {
        /* A worker that started just now may have loaded either version. */
        result.uncached = "the toolchain changed during the compile";
        pool_retire(&order->services->scheduler.pool, &identity->worker);
        if (flight->job.kind != NULL && flight->pilot != NULL && flight->pilot->can_start_over) {
            land(flight, NULL);
            return;
        }
    }
    if (result.uncached == NULL && result_is_lasting(&result))
        keep(flight, &result);
    if (flight->job.first_crash[0] != '\0' && result.outcome != OUTCOME_CRASH)
        journal_failure(
            order, &(struct result){.outcome = OUTCOME_CRASH, .cause = flight->job.first_crash});
    land(flight, &result);
}

static void on_done(struct job *job, const struct result *result)
{
    struct flight *flight = flight_of(job);
    if (!flight->is_checking_depth || result->outcome == OUTCOME_LIMIT) {
        on_compiled(flight, *result);
        return;
    }
    flight->is_checking_depth = false;
    job->kind = NULL;
    job->goes_first = true;
    job->first_crash[0] = '\0';
    scheduler_submit(&flight->order->services->scheduler, job);
}

static const struct job_handlers handlers = {on_start, on_optimizing, on_done};

bool flight_join(struct passenger *passenger)
{
    const struct order *order = passenger->order;
    const struct flight_key key = key_of(order);
    struct flight *flight = table_get(&order->services->flights, SLICE_OVER(key));
    /* A nested request that waited in the queue would wait for the slot of its own caller. */
    if (flight == NULL || !order_uses_cache(order) || order->is_nested)
        return false;
    board(flight, passenger);
    return true;
}

void flight_start(struct passenger *passenger)
{
    struct order *order = passenger->order;
    struct services *services = order->services;
    struct flight *flight = MEM_NEW(struct flight);
    *flight = (struct flight){
        .job = {.handlers = &handlers,
                .request = &order->request,
                .needs_no_slot = order->is_nested},
        .order = order_retain(order),
        .pilot = passenger,
        .key = key_of(order),
        .is_listed = order_uses_cache(order) && !order->is_nested,
        /* A real compiler follows an include cycle until memory runs out. Ours finds it first. */
        .is_checking_depth = order->mode != MODE_RESIDENT && request_has_cycle(&order->request),
    };
    if (order->mode == MODE_RESIDENT)
        flight->job.kind = &order->toolchain->identity.worker;
    else if (flight->is_checking_depth)
        flight->job.kind = &services->builtin;
    list_init(&flight->passengers);
    board(flight, passenger);
    if (flight->is_listed)
        table_put(&services->flights, SLICE_OVER(flight->key), flight);
    scheduler_submit(&services->scheduler, &flight->job);
}

void flight_ran(struct passenger *passenger, const struct result *result)
{
    struct flight *flight = passenger->flight;
    if (flight != NULL && flight->pilot == passenger && flight->job.kind == NULL &&
        flight->job.state == JOB_RUNNING)
        job_finish(&flight->job, result);
}

void flight_set_suspended(struct passenger *passenger, bool is_suspended)
{
    struct flight *flight = passenger->flight;
    if (flight == NULL || flight->pilot != passenger || flight->job.kind != NULL)
        return;
    if (is_suspended) {
        unlist(flight);
        /* The pilot boarded first. */
        while (passenger->link.next != &flight->passengers) {
            struct passenger *other = CONTAINER_OF(passenger->link.next, struct passenger, link);
            list_remove(&other->link);
            other->flight = NULL;
            other->on_landed(other, NULL);
        }
    }
    job_set_suspended(&flight->job, is_suspended);
}

void flight_leave(struct passenger *passenger, enum departure departure)
{
    struct flight *flight = passenger->flight;
    if (flight == NULL)
        return;
    passenger->flight = NULL;
    list_remove(&passenger->link);
    if (flight->pilot == passenger)
        flight->pilot = NULL;

    const bool is_wanted = !list_is_empty(&flight->passengers) ||
                           (departure == DEPART_ANSWERED && flight->job.state == JOB_RUNNING);
    const bool can_go_on = flight->pilot != NULL || flight->order->mode == MODE_RESIDENT;
    if (!is_wanted || !can_go_on) {
        job_cancel(&flight->job);
        land(flight, NULL);
    }
}
