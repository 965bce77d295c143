#include "daemon/ticket.h"

#include "daemon/flight.h"
#include "daemon/journal.h"
#include "daemon/validation.h"
#include "proto/base/clock.h"
#include "proto/verdict.h"

#include <stdlib.h>

struct ticket {
    struct caller *caller;
    struct list link;
    uint32_t id;
    struct order *order;
    uint64_t started_us;

    struct toolchain_waiter waiter;
    struct search search;
    struct passenger passenger;
    struct validation validation;
    struct landing answer; /* while it is being validated */
};

static void free_ticket(struct ticket *ticket)
{
    list_remove(&ticket->link);
    ticket->caller->ticket_count--;
    list_remove(&ticket->waiter.link);
    search_cancel(&ticket->search);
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
    search_cancel(&ticket->search);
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

static void on_search_slow(struct search *search)
{
    compile(CONTAINER_OF(search, struct ticket, search));
}

static void on_search_end(struct search *search, const struct entry *entry)
{
    struct ticket *ticket = CONTAINER_OF(search, struct ticket, search);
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
static bool start_search(struct ticket *ticket)
{
    const struct order *order = ticket->order;
    if (order->remote == NULL || !order_uses_cache(order))
        return false;
    const struct remote_keys keys = order_remote_keys(order);
    return finder_start(&order->remote->finder, &ticket->search, &keys, order->request.is_debug);
}

static void on_run(struct passenger *passenger)
{
    struct ticket *ticket = CONTAINER_OF(passenger, struct ticket, passenger);
    search_cancel(&ticket->search);
    message_put_run(&ticket->caller->channel->output, ticket->id);
    channel_flush(ticket->caller->channel);
}

static void on_landed(struct passenger *passenger, const struct landing *landing)
{
    struct ticket *ticket = CONTAINER_OF(passenger, struct ticket, passenger);
    if (landing != NULL)
        conclude(ticket, landing);
    else
        compile(ticket);
}

static void refuse(struct ticket *ticket, enum outcome outcome, const char *cause)
{
    struct result result = {0};
    result_fail(&result, outcome, cause);
    result.uncached = "the toolchain cannot be used";
    conclude_without_compile(ticket, &result, REPLY_UNCACHED);
}

static void on_toolchain_ready(struct toolchain_waiter *waiter)
{
    struct ticket *ticket = CONTAINER_OF(waiter, struct ticket, waiter);
    struct order *order = ticket->order;
    const struct identity *identity = &order->toolchain->identity;
    order_settle(order);
    if (order->mode == MODE_UNUSABLE)
        refuse(ticket, OUTCOME_FAULT,
               arena_printf(&order->arena, "cannot use the toolchain %s: %s", identity->name,
                            identity->limitation != NULL ? identity->limitation
                                                         : order->request.uncached));
    else if (order->mode == MODE_OPAQUE && order->request.is_typed &&
             order->request.product != PRODUCT_NONE)
        refuse(ticket, OUTCOME_UNSUPPORTED, order->request.uncached);
    else if (!answer_from_store(ticket) && !flight_join(&ticket->passenger) &&
             !start_search(ticket))
        flight_start(&ticket->passenger);
}

void caller_init(struct caller *caller, struct channel *channel)
{
    *caller = (struct caller){.channel = channel};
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
        .search = {.on_slow = on_search_slow, .on_end = on_search_end},
        .passenger = {.order = order, .on_run = on_run, .on_landed = on_landed},
    };
    list_append(&caller->tickets, &ticket->link);
    caller->ticket_count++;
    toolchain_when_ready(order->toolchain, &ticket->waiter);
}

void caller_ran(struct caller *caller, uint32_t id, const struct result *result)
{
    LIST_EACH (link, &caller->tickets) {
        struct ticket *ticket = CONTAINER_OF(link, struct ticket, link);
        if (ticket->id == id) {
            flight_ran(&ticket->passenger, result);
            return;
        }
    }
}

void caller_close(struct caller *caller)
{
    /* Last first, so that stopping a job does not start the next, only to stop that too. */
    while (!list_is_empty(&caller->tickets))
        free_ticket(CONTAINER_OF(list_pop(&caller->tickets), struct ticket, link));
}
