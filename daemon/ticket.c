#include "daemon/ticket.h"

#include "daemon/flight.h"
#include "daemon/journal.h"
#include "daemon/validation.h"
#include "proto/base/clock.h"
#include "proto/verdict.h"

#include <stdlib.h>

enum { MAX_RESTARTS = 5 };

struct ticket {
    struct caller *caller;
    struct list link;
    uint32_t id;
    struct order *order;
    uint64_t started_us;
    unsigned restarts;
    bool awaits_look;

    struct toolchain_waiter waiter;
    struct lookup lookup;
    struct passenger passenger;
    struct validation validation;
    struct landing answer; /* while it is being validated */
};

static void free_ticket(struct ticket *ticket)
{
    list_remove(&ticket->link);
    ticket->caller->ticket_count--;
    list_remove(&ticket->waiter.link);
    lookup_cancel(&ticket->lookup);
    job_cancel(&ticket->validation.job);
    flight_leave(&ticket->passenger, DEPART_FOR_GOOD);
    order_release(ticket->order);
    free(ticket);
}

static void send_reply(struct ticket *ticket, const struct landing *answer)
{
    message_put_reply(&ticket->caller->channel->output, ticket->id, &answer->reply);
    channel_flush(ticket->caller->channel);
    journal_reply(ticket->order, &answer->reply, answer->has_skipped_optimizer);
    free_ticket(ticket);
}

static void on_verdict(struct validation *validation, const struct result *verdict)
{
    struct ticket *ticket = CONTAINER_OF(validation, struct ticket, validation);
    verdict_apply(&ticket->answer.reply.result, verdict);
    send_reply(ticket, &ticket->answer);
}

/* The answer lasts only for this call. */
static void conclude(struct ticket *ticket, const struct landing *answer)
{
    struct order *order = ticket->order;
    lookup_cancel(&ticket->lookup);
    if (!verdict_is_needed(&order->request, &answer->reply.result)) {
        send_reply(ticket, answer);
        return;
    }
    ticket->answer = *answer;
    ticket->answer.reply.result = result_copy(&order->arena, &answer->reply.result);
    validation_start(&ticket->validation, order, &order->arena, &ticket->answer.reply.result,
                     on_verdict);
}

static void conclude_without_compile(struct ticket *ticket, const struct result *result,
                                     enum reply_origin origin)
{
    conclude(ticket,
             &(struct landing){.reply = {*result, origin, ticket->started_us, clock_now_us(), 0}});
}

static bool answer_from_store(struct ticket *ticket)
{
    struct arena arena = {0};
    struct result result;
    const bool is_hit =
        order_uses_cache(ticket->order) && order_find(ticket->order, &arena, &result);
    if (is_hit)
        conclude_without_compile(ticket, &result, REPLY_HIT);
    arena_close(&arena);
    return is_hit;
}

/* An identical request may have come, or even gone, while this one waited. */
static void compile(struct ticket *ticket)
{
    if (ticket->passenger.flight == NULL && !answer_from_store(ticket) &&
        !flight_join(&ticket->passenger))
        flight_start(&ticket->passenger);
}

static void on_lookup_slow(struct lookup *lookup)
{
    compile(CONTAINER_OF(lookup, struct ticket, lookup));
}

static void on_lookup_end(struct lookup *lookup, const struct entry *entry)
{
    struct ticket *ticket = CONTAINER_OF(lookup, struct ticket, lookup);
    struct arena arena = {0};
    struct result result;
    if (entry != NULL && order_adopt(ticket->order, &arena, entry, &result)) {
        flight_leave(&ticket->passenger, DEPART_ANSWERED);
        conclude_without_compile(ticket, &result, REPLY_REMOTE_HIT);
    } else {
        compile(ticket);
    }
    arena_close(&arena);
}

/* Returns whether the team cache has a head start. */
static bool start_lookup(struct ticket *ticket)
{
    const struct order *order = ticket->order;
    if (order->remote == NULL || !order_uses_cache(order))
        return false;
    const struct remote_keys keys = order_remote_keys(order);
    return lookup_start(&order->remote->lookups, &ticket->lookup, &keys, order->request.is_debug);
}

static void on_run(struct passenger *passenger)
{
    struct ticket *ticket = CONTAINER_OF(passenger, struct ticket, passenger);
    lookup_cancel(&ticket->lookup);
    message_put_run(&ticket->caller->channel->output, ticket->id);
    channel_flush(ticket->caller->channel);
}

/* A private daemon has its client's environment, so its workers load the same preloads. */
static const char *preload_for(const struct ticket *ticket)
{
    const struct order *order = ticket->order;
    const bool is_inherited =
        order->services->folder == NULL && toolchain_ref_is_library(&order->request.toolchain);
    return is_inherited ? NULL : ticket->caller->circumstances->preload;
}

static void find_toolchain_again(struct ticket *ticket)
{
    struct order *order = ticket->order;
    toolchain_release(order->toolchain);
    order->toolchain = toolchains_get_preloaded(&order->services->toolchains,
                                                &order->request.toolchain, preload_for(ticket));
}

/* Returns false if the toolchain is as it was, or has changed too often. */
static bool start_over_if_changed(struct ticket *ticket)
{
    if (!ticket->passenger.can_start_over ||
        identity_is_current(&ticket->order->toolchain->identity))
        return false;
    ticket->passenger.can_start_over = ++ticket->restarts < MAX_RESTARTS;
    lookup_cancel(&ticket->lookup);
    find_toolchain_again(ticket);
    toolchain_when_ready(ticket->order->toolchain, &ticket->waiter);
    return true;
}

/* A fault sends the client to a private daemon, which has the client's own limits. */
static bool is_crash_of_daemons_making(const struct ticket *ticket, const struct result *result)
{
    const struct order *order = ticket->order;
    return result->outcome == OUTCOME_CRASH && order->mode == MODE_RESIDENT &&
           order->services->folder != NULL &&
           circumstances_allow_more(ticket->caller->circumstances, &order->services->circumstances);
}

static void on_landed(struct passenger *passenger, const struct landing *landing)
{
    struct ticket *ticket = CONTAINER_OF(passenger, struct ticket, passenger);
    if (landing == NULL) {
        if (!start_over_if_changed(ticket))
            compile(ticket);
        return;
    }
    struct landing own = *landing;
    if (is_crash_of_daemons_making(ticket, &own.reply.result))
        result_fail(&own.reply.result, OUTCOME_FAULT,
                    "the compiler crashed under the daemon's limits, which are below the client's");
    conclude(ticket, &own);
}

static void refuse(struct ticket *ticket, enum outcome outcome, const char *cause)
{
    struct result result = {0};
    result_fail(&result, outcome, cause);
    result.uncached = "the toolchain cannot be used";
    conclude_without_compile(ticket, &result, REPLY_UNCACHED);
}

/* `difference` says why the client's toolchain may not be the daemon's, or is null. */
static void proceed(struct ticket *ticket, const char *difference)
{
    struct order *order = ticket->order;
    const struct identity *identity = &order->toolchain->identity;
    order_settle(order);
    if (difference != NULL) {
        const struct toolchain_ref *ref = &order->request.toolchain;
        const bool can_be_run = ref->path != NULL && !toolchain_ref_is_library(ref);
        order->mode = can_be_run ? MODE_OPAQUE : MODE_UNUSABLE;
        order->request.uncached = difference;
    }
    if (order->mode == MODE_UNUSABLE)
        refuse(ticket, OUTCOME_FAULT,
               arena_printf(&order->arena, "cannot use the toolchain %s: %s", identity->name,
                            identity->limitation != NULL ? identity->limitation
                                                         : order->request.uncached));
    else if (order->mode == MODE_OPAQUE && order->request.is_typed &&
             order->request.product != PRODUCT_NONE)
        refuse(ticket, OUTCOME_UNSUPPORTED, order->request.uncached);
    else if (!answer_from_store(ticket) && !flight_join(&ticket->passenger) &&
             !start_lookup(ticket))
        flight_start(&ticket->passenger);
}

/* Whether the client may have other files at the toolchain's paths. */
static bool view_is_in_doubt(const struct ticket *ticket)
{
    const struct order *order = ticket->order;
    const struct identity *identity = &order->toolchain->identity;
    const struct toolchain_ref *ref = &order->request.toolchain;
    if (identity->id == NULL || identity->watches.count == 0 ||
        order->request.product == PRODUCT_NONE)
        return false;
    /* The client's stamp is also out of date once the file has been replaced during its build. */
    return (ref->path != NULL && !hash_equal(identity->stamp, ref->stamp)) ||
           !circumstances_share_root(ticket->caller->circumstances,
                                     &order->services->circumstances);
}

static void ask_to_look(struct ticket *ticket)
{
    const struct identity *identity = &ticket->order->toolchain->identity;
    struct strings paths = {0};
    for (size_t i = 0; i < identity->watches.count; i++)
        VEC_PUSH(&ticket->order->arena, &paths, identity->watches.items[i].path);
    ticket->awaits_look = true;
    message_put_look(&ticket->caller->channel->output, ticket->id, &paths);
    channel_flush(ticket->caller->channel);
}

static bool is_audited(const struct ticket *ticket)
{
    const struct toolchain_ref *ref = &ticket->order->request.toolchain;
    return ticket->caller->circumstances->is_audited && ref->path != NULL &&
           (ticket->order->services->folder != NULL || !toolchain_ref_is_library(ref));
}

static void on_toolchain_ready(struct toolchain_waiter *waiter)
{
    struct ticket *ticket = CONTAINER_OF(waiter, struct ticket, waiter);
    if (is_audited(ticket))
        proceed(ticket, "LD_AUDIT may change the compiler's libraries");
    else if (ticket->order->toolchain->identity.is_overridden)
        proceed(ticket, "LD_PRELOAD may change the compiler");
    else if (view_is_in_doubt(ticket))
        ask_to_look(ticket);
    else
        proceed(ticket, NULL);
}

void caller_init(struct caller *caller, struct channel *channel,
                 const struct circumstances *circumstances)
{
    *caller = (struct caller){.channel = channel, .circumstances = circumstances};
    list_init(&caller->tickets);
}

void caller_request(struct caller *caller, uint32_t id, struct order *order)
{
    struct ticket *ticket = MEM_NEW(struct ticket);
    *ticket = (struct ticket){
        .caller = caller,
        .id = id,
        .order = order,
        .started_us = clock_now_us(),
        .waiter = {.on_ready = on_toolchain_ready},
        .lookup = {.on_slow = on_lookup_slow, .on_end = on_lookup_end},
        .passenger = {.order = order,
                      .on_run = on_run,
                      .on_landed = on_landed,
                      .can_start_over = true},
    };
    list_append(&caller->tickets, &ticket->link);
    caller->ticket_count++;
    if (preload_for(ticket) != NULL)
        find_toolchain_again(ticket);
    toolchain_when_ready(order->toolchain, &ticket->waiter);
}

static struct ticket *find_ticket(const struct caller *caller, uint32_t id)
{
    LIST_EACH (link, &caller->tickets) {
        struct ticket *ticket = CONTAINER_OF(link, struct ticket, link);
        if (ticket->id == id)
            return ticket;
    }
    return NULL;
}

void caller_ran(struct caller *caller, uint32_t id, const struct result *result)
{
    struct ticket *ticket = find_ticket(caller, id);
    if (ticket != NULL)
        flight_ran(&ticket->passenger, result);
}

void caller_saw(struct caller *caller, uint32_t id, struct hash stamps)
{
    struct ticket *ticket = find_ticket(caller, id);
    if (ticket == NULL || !ticket->awaits_look)
        return;
    ticket->awaits_look = false;
    const struct identity *identity = &ticket->order->toolchain->identity;
    if (hash_equal(stamps, identity_stamps(identity))) {
        ticket->order->request.toolchain.stamp = identity->stamp;
        proceed(ticket, NULL);
    } else if (!start_over_if_changed(ticket)) {
        proceed(ticket, "the daemon sees another compiler at that path");
    }
}

/* Joiners that are let go may be this client's own, and may be answered and freed at once. */
static void set_suspended(struct caller *caller, bool is_suspended)
{
    caller->is_suspended = is_suspended;
    for (uint32_t id = 0; id < LIMIT_REQUESTS_IN_FLIGHT; id++) {
        struct ticket *ticket = find_ticket(caller, id);
        if (ticket != NULL)
            flight_set_suspended(&ticket->passenger, is_suspended);
    }
}

void caller_suspend(struct caller *caller)
{
    set_suspended(caller, true);
}

void caller_resume(struct caller *caller)
{
    if (caller->is_suspended)
        set_suspended(caller, false);
}

void caller_close(struct caller *caller)
{
    /* Last first, so that stopping a job does not start the next, only to stop that too. */
    while (!list_is_empty(&caller->tickets))
        free_ticket(CONTAINER_OF(list_pop(&caller->tickets), struct ticket, link));
}
