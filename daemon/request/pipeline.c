#include "daemon/request/pipeline.h"

#include "daemon/dedupe/dedupe.h"
#include "daemon/queue/queues.h"
#include "daemon/reports/record.h"
#include "daemon/request/shared_compile.h"
#include "daemon/request/validation.h"
#include "proto/platform/clock.h"
#include "proto/verdict.h"

#include <stdlib.h>

enum {
    MAX_RESTARTS = 5,
    /*
     * Requests that wait for an equivalent request use no slot, so the client must keep more
     * requests open to fill the slots.
     */
    EQUIVALENT_REQUESTS_PER_SLOT = 16,
};

struct pipeline {
    struct client_pipelines *client;
    struct list link;
    struct keyed_request *keyed;
    uint64_t started_us;
    unsigned restarts;
    bool awaits_client_files;
    bool has_awaited_equivalent;

    struct toolchain_waiter toolchain_waiter;
    struct lookup lookup;
    struct compile_waiter waiter;
    struct validation validation;
    struct completion answer; /* kept here while the module is being validated */
};

static void free_pipeline(struct pipeline *pipeline)
{
    list_remove(&pipeline->link);
    pipeline->client->count--;
    list_remove(&pipeline->toolchain_waiter.link);
    lookup_cancel(&pipeline->lookup);
    job_cancel(&pipeline->validation.job);
    shared_compile_leave(&pipeline->waiter, LEAVE_CANCELLED);
    keyed_request_release(pipeline->keyed);
    free(pipeline);
}

static uint32_t wanted_requests(const struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    const uint32_t for_queue =
        keyed->mode == MODE_RESIDENT ? queues_wanted_requests(keyed->queue) : 0;
    const size_t for_slots = pipeline->client->has_equivalent_requests
                                 ? EQUIVALENT_REQUESTS_PER_SLOT * keyed->daemon->scheduler.limit
                                 : 0;
    return MAX_OF(for_queue, (uint32_t)MIN_OF(for_slots, LIMIT_OPEN_REQUESTS));
}

static void send_reply(struct pipeline *pipeline, const struct completion *answer)
{
    struct reply reply = answer->reply;
    reply.wanted_requests = wanted_requests(pipeline);
    reply.essence = pipeline->keyed->equivalence.key;
    message_put_reply(&pipeline->client->channel->output, pipeline->keyed->id, &reply);
    channel_flush(pipeline->client->channel);
    record_reply(pipeline->keyed, &answer->reply, answer->has_skipped_optimizer);
    free_pipeline(pipeline);
}

static void on_verdict(struct validation *validation, const struct result *verdict)
{
    struct pipeline *pipeline = CONTAINER_OF(validation, struct pipeline, validation);
    verdict_apply(&pipeline->answer.reply.result, verdict);
    send_reply(pipeline, &pipeline->answer);
}

/* Validates the module if necessary, and replies. `answer` need be valid only during this call. */
static void validate_and_reply(struct pipeline *pipeline, const struct completion *answer)
{
    struct keyed_request *keyed = pipeline->keyed;
    lookup_cancel(&pipeline->lookup);
    if (!verdict_is_needed(&keyed->request, &answer->reply.result)) {
        send_reply(pipeline, answer);
        return;
    }
    pipeline->answer = *answer;
    pipeline->answer.reply.result = result_copy(&keyed->arena, &answer->reply.result);
    validation_start(&pipeline->validation, keyed, &keyed->arena, &pipeline->answer.reply.result,
                     on_verdict);
}

/* Fills in the reply's times, and then validates and sends the reply. */
static void answer_with(struct pipeline *pipeline, struct reply reply)
{
    reply.started_us = pipeline->started_us;
    reply.finished_us = clock_now_us();
    validate_and_reply(pipeline, &(struct completion){.reply = reply});
}

static void answer_without_compile(struct pipeline *pipeline, const struct result *result,
                                   enum reply_origin origin)
{
    answer_with(pipeline, (struct reply){.result = *result, .origin = origin});
}

static bool answer_from_store(struct pipeline *pipeline)
{
    struct arena arena = {0};
    struct result result;
    const bool is_hit = keyed_request_uses_cache(pipeline->keyed) &&
                        keyed_request_find(pipeline->keyed, &arena, &result);
    if (is_hit)
        answer_without_compile(pipeline, &result, REPLY_HIT);
    arena_close(&arena);
    return is_hit;
}

static bool answer_from_equivalent(struct pipeline *pipeline)
{
    struct arena arena = {0};
    struct reply reply = {.origin = pipeline->has_awaited_equivalent ? REPLY_JOINED : REPLY_HIT,
                          .is_deduplicated = true};
    const bool is_found = dedupe_find(pipeline->keyed, &arena, &reply.result);
    if (is_found)
        answer_with(pipeline, reply);
    arena_close(&arena);
    return is_found;
}

/*
 * Waits for the compile of an equivalent request, and returns whether there is one to wait for. A
 * request waits only once, so that requests whose results cannot be shared run in parallel.
 */
static bool await_equivalent(struct pipeline *pipeline)
{
    if (pipeline->has_awaited_equivalent || !shared_compile_await_equivalent(&pipeline->waiter))
        return false;
    pipeline->has_awaited_equivalent = pipeline->client->has_equivalent_requests = true;
    return true;
}

/*
 * Uses an equivalent request's result, or else starts a compile. The request has just missed in the
 * local store, and has found no identical compile to join.
 */
static void share_or_compile(struct pipeline *pipeline)
{
    if (!answer_from_equivalent(pipeline) && !await_equivalent(pipeline))
        shared_compile_start(&pipeline->waiter);
}

/*
 * Starts a compile, but first looks in the store and for a compile to join. An identical request
 * may have started or finished a compile while this request waited.
 */
static void compile(struct pipeline *pipeline)
{
    if (pipeline->waiter.shared == NULL && !answer_from_store(pipeline) &&
        !shared_compile_join(&pipeline->waiter))
        share_or_compile(pipeline);
}

static void on_lookup_slow(struct lookup *lookup)
{
    compile(CONTAINER_OF(lookup, struct pipeline, lookup));
}

/* Looks for an equivalent request's result, after the team cache has missed on the exact key. */
static void look_up_equivalent(struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    if (pipeline->waiter.shared == NULL && answer_from_equivalent(pipeline))
        return;
    if (!dedupe_may_share(keyed) || !lookup_start_link(&keyed->remote->lookups, &pipeline->lookup,
                                                       &keyed->equivalence.remote_key))
        compile(pipeline);
}

static void on_lookup_end(struct lookup *lookup, const struct entry *entry)
{
    struct pipeline *pipeline = CONTAINER_OF(lookup, struct pipeline, lookup);
    struct keyed_request *keyed = pipeline->keyed;
    struct arena arena = {0};
    /*
     * Ignore what a link led to while erasures from the team cache are pending. It may be a result
     * that a self-check has taken back.
     */
    if (lookup->is_link && keyed->remote->uploader.erasure_count > 0)
        entry = NULL;
    struct reply reply = {.origin = REPLY_REMOTE_HIT, .is_deduplicated = lookup->is_link};
    if (entry != NULL &&
        (lookup->is_link ? dedupe_adopt(keyed, &arena, entry, &reply.result)
                         : keyed_request_adopt(keyed, &arena, entry, &reply.result))) {
        shared_compile_leave(&pipeline->waiter, LEAVE_ANSWERED);
        answer_with(pipeline, reply);
    } else if (!lookup->is_link) {
        look_up_equivalent(pipeline);
    } else {
        compile(pipeline);
    }
    arena_close(&arena);
}

/*
 * Starts a look-up in the team cache, if one applies. Returns whether the compile should wait until
 * the look-up ends or turns out to be slow.
 */
static bool start_lookup(struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    if (keyed->remote == NULL || !keyed_request_uses_cache(keyed) || keyed->was_taken_back)
        return false;
    const struct remote_keys keys = keyed_request_remote_keys(keyed);
    return lookup_start(&keyed->remote->lookups, &pipeline->lookup, &keys, keyed->request.is_debug);
}

/*
 * Cancels the team-cache look-up, because a client cannot accept a reply to a request while it is
 * running the compiler for that request.
 */
static void on_client_run(struct compile_waiter *waiter)
{
    struct pipeline *pipeline = CONTAINER_OF(waiter, struct pipeline, waiter);
    lookup_cancel(&pipeline->lookup);
}

/*
 * Returns the client's LD_PRELOAD, or null if that makes no difference to the compile. It makes
 * none for a library toolchain in a private daemon, which has its client's environment, so that its
 * workers load the same preloads as the client.
 */
static const char *preload_for(const struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    const bool is_inherited =
        keyed->daemon->folder == NULL && toolchain_ref_is_library(&keyed->request.toolchain);
    return is_inherited ? NULL : pipeline->client->process_context->preload;
}

static void find_toolchain_again(struct pipeline *pipeline)
{
    struct keyed_request *keyed = pipeline->keyed;
    toolchain_release(keyed->toolchain);
    keyed->toolchain = toolchains_get_preloaded(&keyed->daemon->toolchains,
                                                &keyed->request.toolchain, preload_for(pipeline));
}

/*
 * Restarts the request if its toolchain has changed. Returns false if the toolchain is unchanged,
 * or if the request has been restarted too often.
 */
static bool start_over_if_changed(struct pipeline *pipeline)
{
    if (!pipeline->waiter.can_start_over ||
        identity_is_current(&pipeline->keyed->toolchain->identity))
        return false;
    pipeline->waiter.can_start_over = ++pipeline->restarts < MAX_RESTARTS;
    lookup_cancel(&pipeline->lookup);
    find_toolchain_again(pipeline);
    toolchain_when_ready(pipeline->keyed->toolchain, &pipeline->toolchain_waiter);
    return true;
}

/*
 * Returns whether the daemon's lower resource limits may have caused a crash. Such a crash is
 * reported as a fault, so that the client tries again under its own limits.
 */
static bool may_be_crash_from_daemon_limits(const struct pipeline *pipeline,
                                            const struct result *result)
{
    const struct keyed_request *keyed = pipeline->keyed;
    return result->outcome == OUTCOME_CRASH && keyed->mode == MODE_RESIDENT &&
           keyed->daemon->folder != NULL &&
           process_context_allows_more(pipeline->client->process_context,
                                       &keyed->daemon->process_context);
}

static void on_completed(struct compile_waiter *waiter, const struct completion *completion)
{
    struct pipeline *pipeline = CONTAINER_OF(waiter, struct pipeline, waiter);
    if (completion == NULL) {
        if (!start_over_if_changed(pipeline))
            compile(pipeline);
        return;
    }
    struct completion own = *completion;
    if (may_be_crash_from_daemon_limits(pipeline, &own.reply.result))
        result_fail(&own.reply.result, OUTCOME_FAULT,
                    "the compiler crashed under the daemon's limits, which are below the client's");
    validate_and_reply(pipeline, &own);
}

static void refuse(struct pipeline *pipeline, enum outcome outcome, const char *cause)
{
    struct result result = {0};
    result_fail(&result, outcome, cause);
    result.uncached = "the toolchain cannot be used";
    answer_without_compile(pipeline, &result, REPLY_UNCACHED);
}

/*
 * Answers the request from a cache, or else compiles it. `difference` says why the client may see
 * another toolchain than the daemon does, or is null.
 */
static void find_or_compile(struct pipeline *pipeline, const char *difference)
{
    struct keyed_request *keyed = pipeline->keyed;
    const struct identity *identity = &keyed->toolchain->identity;
    keyed_request_prepare(keyed, difference);
    if (keyed->mode == MODE_UNUSABLE)
        refuse(pipeline, OUTCOME_FAULT,
               arena_printf(&keyed->arena, "cannot use the toolchain %s: %s", identity->name,
                            identity->limitation != NULL ? identity->limitation
                                                         : keyed->request.uncached));
    else if (keyed->mode == MODE_OPAQUE && keyed->request.is_typed &&
             keyed->request.product != PRODUCT_NONE)
        refuse(pipeline, OUTCOME_UNSUPPORTED, keyed->request.uncached);
    else if (!answer_from_store(pipeline) && !shared_compile_join(&pipeline->waiter) &&
             !start_lookup(pipeline))
        share_or_compile(pipeline);
}

/* Returns whether the client may see other files than the daemon does at the toolchain's paths. */
static bool may_see_other_files(const struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    const struct identity *identity = &keyed->toolchain->identity;
    const struct toolchain_ref *ref = &keyed->request.toolchain;
    if (identity->id == NULL || identity->watches.count == 0 ||
        keyed->request.product == PRODUCT_NONE)
        return false;
    /*
     * The stamps also differ if the compiler was replaced after the client read its stamp, for
     * example in the middle of a long batch.
     */
    return (ref->path != NULL && !hash_equal(identity->stamp, ref->stamp)) ||
           !process_context_shares_root(pipeline->client->process_context,
                                        &keyed->daemon->process_context);
}

static void ask_for_client_files(struct pipeline *pipeline)
{
    const struct identity *identity = &pipeline->keyed->toolchain->identity;
    struct strings paths = {0};
    for (size_t i = 0; i < identity->watches.count; i++)
        VEC_PUSH(&pipeline->keyed->arena, &paths, identity->watches.items[i].path);
    pipeline->awaits_client_files = true;
    message_put_look(&pipeline->client->channel->output, pipeline->keyed->id, &paths);
    channel_flush(pipeline->client->channel);
}

static bool is_audited(const struct pipeline *pipeline)
{
    const struct toolchain_ref *ref = &pipeline->keyed->request.toolchain;
    return pipeline->client->process_context->is_audited && ref->path != NULL &&
           (pipeline->keyed->daemon->folder != NULL || !toolchain_ref_is_library(ref));
}

static void on_toolchain_ready(struct toolchain_waiter *toolchain_waiter)
{
    struct pipeline *pipeline = CONTAINER_OF(toolchain_waiter, struct pipeline, toolchain_waiter);
    if (is_audited(pipeline))
        find_or_compile(pipeline, "LD_AUDIT may change the compiler's libraries");
    else if (pipeline->keyed->toolchain->identity.is_overridden)
        find_or_compile(pipeline, "LD_PRELOAD may change the compiler");
    else if (may_see_other_files(pipeline))
        ask_for_client_files(pipeline);
    else
        find_or_compile(pipeline, NULL);
}

void pipelines_init(struct client_pipelines *client, struct channel *channel,
                    struct executor *executor, const struct process_context *process_context)
{
    *client = (struct client_pipelines){
        .channel = channel, .executor = executor, .process_context = process_context};
    list_init(&client->all);
}

void pipelines_start(struct client_pipelines *client, struct keyed_request *keyed)
{
    struct pipeline *pipeline = MEM_NEW(struct pipeline);
    *pipeline = (struct pipeline){
        .client = client,
        .keyed = keyed,
        .started_us = clock_now_us(),
        .toolchain_waiter = {.on_ready = on_toolchain_ready},
        .lookup = {.on_slow = on_lookup_slow, .on_end = on_lookup_end},
        .waiter = {.keyed = keyed,
                   .client_executor = client->executor,
                   .on_client_run = on_client_run,
                   .on_completed = on_completed,
                   .can_start_over = true},
    };
    list_append(&client->all, &pipeline->link);
    client->count++;
    if (preload_for(pipeline) != NULL)
        find_toolchain_again(pipeline);
    toolchain_when_ready(keyed->toolchain, &pipeline->toolchain_waiter);
}

static struct pipeline *find_pipeline(const struct client_pipelines *client, uint32_t id)
{
    LIST_EACH (link, &client->all) {
        struct pipeline *pipeline = CONTAINER_OF(link, struct pipeline, link);
        if (pipeline->keyed->id == id)
            return pipeline;
    }
    return NULL;
}

void pipelines_take_seen(struct client_pipelines *client, uint32_t id, struct hash stamps)
{
    struct pipeline *pipeline = find_pipeline(client, id);
    if (pipeline == NULL || !pipeline->awaits_client_files)
        return;
    pipeline->awaits_client_files = false;
    const struct identity *identity = &pipeline->keyed->toolchain->identity;
    if (hash_equal(stamps, identity_stamps(identity))) {
        pipeline->keyed->request.toolchain.stamp = identity->stamp;
        find_or_compile(pipeline, NULL);
    } else if (!start_over_if_changed(pipeline)) {
        find_or_compile(pipeline, "the daemon sees another compiler at that path");
    }
}

void pipelines_cancel(struct client_pipelines *client, uint32_t id)
{
    struct pipeline *pipeline = find_pipeline(client, id);
    if (pipeline == NULL)
        return;
    free_pipeline(pipeline);
    message_put_reply(&client->channel->output, id, &(struct reply){.origin = REPLY_UNCACHED});
    channel_flush(client->channel);
}

void pipelines_set_suspended(struct client_pipelines *client, bool is_suspended)
{
    if (!is_suspended && !client->is_suspended)
        return;
    client->is_suspended = is_suspended;
    /*
     * Look the pipelines up by id and do not walk the list, because each step may answer and free
     * any pipeline.
     */
    struct arena arena = {0};
    VEC(uint32_t) ids = {0};
    LIST_EACH (link, &client->all) {
        const struct keyed_request *keyed = CONTAINER_OF(link, struct pipeline, link)->keyed;
        if (keyed->mode != MODE_RESIDENT)
            VEC_PUSH(&arena, &ids, keyed->id);
    }
    for (size_t i = 0; i < ids.count; i++) {
        struct pipeline *pipeline = find_pipeline(client, ids.items[i]);
        if (pipeline != NULL)
            shared_compile_set_suspended(&pipeline->waiter, is_suspended);
    }
    arena_close(&arena);
}

void pipelines_close(struct client_pipelines *client)
{
    /*
     * Free the newest pipeline first. Otherwise, stopping each job would start the next job, which
     * would then be stopped too.
     */
    while (!list_is_empty(&client->all))
        free_pipeline(CONTAINER_OF(list_pop(&client->all), struct pipeline, link));
}
