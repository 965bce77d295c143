#include "daemon/request/pipeline.h"

#include "daemon/reports/record.h"
#include "daemon/request/shared_compile.h"
#include "daemon/request/validation.h"
#include "proto/base/clock.h"
#include "proto/verdict.h"

#include <stdlib.h>

enum { MAX_RESTARTS = 5 };

struct pipeline {
    struct caller *caller;
    struct list link;
    uint32_t id;
    struct keyed_request *keyed;
    uint64_t started_us;
    unsigned restarts;
    bool awaits_look;

    struct toolchain_waiter toolchain_waiter;
    struct lookup lookup;
    struct compile_waiter waiter;
    struct validation validation;
    struct completion answer; /* while it is being validated */
};

static void free_pipeline(struct pipeline *pipeline)
{
    list_remove(&pipeline->link);
    pipeline->caller->pipeline_count--;
    list_remove(&pipeline->toolchain_waiter.link);
    lookup_cancel(&pipeline->lookup);
    job_cancel(&pipeline->validation.job);
    shared_compile_leave(&pipeline->waiter, LEAVE_CANCELLED);
    keyed_request_release(pipeline->keyed);
    free(pipeline);
}

static void send_reply(struct pipeline *pipeline, const struct completion *answer)
{
    message_put_reply(&pipeline->caller->channel->output, pipeline->id, &answer->reply);
    channel_flush(pipeline->caller->channel);
    record_reply(pipeline->keyed, &answer->reply, answer->has_skipped_optimizer);
    free_pipeline(pipeline);
}

static void on_verdict(struct validation *validation, const struct result *verdict)
{
    struct pipeline *pipeline = CONTAINER_OF(validation, struct pipeline, validation);
    verdict_apply(&pipeline->answer.reply.result, verdict);
    send_reply(pipeline, &pipeline->answer);
}

/* The answer lasts only for this call. */
static void conclude(struct pipeline *pipeline, const struct completion *answer)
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

static void conclude_without_compile(struct pipeline *pipeline, const struct result *result,
                                     enum reply_origin origin)
{
    conclude(pipeline, &(struct completion){
                           .reply = {*result, origin, pipeline->started_us, clock_now_us(), 0}});
}

static bool answer_from_store(struct pipeline *pipeline)
{
    struct arena arena = {0};
    struct result result;
    const bool is_hit = keyed_request_uses_cache(pipeline->keyed) &&
                        keyed_request_find(pipeline->keyed, &arena, &result);
    if (is_hit)
        conclude_without_compile(pipeline, &result, REPLY_HIT);
    arena_close(&arena);
    return is_hit;
}

/* An identical request may have come, or even gone, while this one waited. */
static void compile(struct pipeline *pipeline)
{
    if (pipeline->waiter.shared == NULL && !answer_from_store(pipeline) &&
        !shared_compile_join(&pipeline->waiter))
        shared_compile_start(&pipeline->waiter);
}

static void on_lookup_slow(struct lookup *lookup)
{
    compile(CONTAINER_OF(lookup, struct pipeline, lookup));
}

static void on_lookup_end(struct lookup *lookup, const struct entry *entry)
{
    struct pipeline *pipeline = CONTAINER_OF(lookup, struct pipeline, lookup);
    struct arena arena = {0};
    struct result result;
    if (entry != NULL && keyed_request_adopt(pipeline->keyed, &arena, entry, &result)) {
        shared_compile_leave(&pipeline->waiter, LEAVE_ANSWERED);
        conclude_without_compile(pipeline, &result, REPLY_REMOTE_HIT);
    } else {
        compile(pipeline);
    }
    arena_close(&arena);
}

/* Returns whether the team cache has a head start. */
static bool start_lookup(struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    if (keyed->remote == NULL || !keyed_request_uses_cache(keyed))
        return false;
    const struct remote_keys keys = keyed_request_remote_keys(keyed);
    return lookup_start(&keyed->remote->lookups, &pipeline->lookup, &keys, keyed->request.is_debug);
}

static void on_run(struct compile_waiter *waiter)
{
    struct pipeline *pipeline = CONTAINER_OF(waiter, struct pipeline, waiter);
    lookup_cancel(&pipeline->lookup);
    message_put_run(&pipeline->caller->channel->output, pipeline->id);
    channel_flush(pipeline->caller->channel);
}

/* A private daemon has its client's environment, so its workers load the same preloads. */
static const char *preload_for(const struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    const bool is_inherited =
        keyed->services->folder == NULL && toolchain_ref_is_library(&keyed->request.toolchain);
    return is_inherited ? NULL : pipeline->caller->circumstances->preload;
}

static void find_toolchain_again(struct pipeline *pipeline)
{
    struct keyed_request *keyed = pipeline->keyed;
    toolchain_release(keyed->toolchain);
    keyed->toolchain = toolchains_get_preloaded(&keyed->services->toolchains,
                                                &keyed->request.toolchain, preload_for(pipeline));
}

/* Returns false if the toolchain is as it was, or has changed too often. */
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

/* A fault sends the client to a private daemon, which has the client's own limits. */
static bool is_crash_of_daemons_making(const struct pipeline *pipeline, const struct result *result)
{
    const struct keyed_request *keyed = pipeline->keyed;
    return result->outcome == OUTCOME_CRASH && keyed->mode == MODE_RESIDENT &&
           keyed->services->folder != NULL &&
           circumstances_allow_more(pipeline->caller->circumstances,
                                    &keyed->services->circumstances);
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
    if (is_crash_of_daemons_making(pipeline, &own.reply.result))
        result_fail(&own.reply.result, OUTCOME_FAULT,
                    "the compiler crashed under the daemon's limits, which are below the client's");
    conclude(pipeline, &own);
}

static void refuse(struct pipeline *pipeline, enum outcome outcome, const char *cause)
{
    struct result result = {0};
    result_fail(&result, outcome, cause);
    result.uncached = "the toolchain cannot be used";
    conclude_without_compile(pipeline, &result, REPLY_UNCACHED);
}

/* `difference` says why the client's toolchain may not be the daemon's, or is null. */
static void proceed(struct pipeline *pipeline, const char *difference)
{
    struct keyed_request *keyed = pipeline->keyed;
    const struct identity *identity = &keyed->toolchain->identity;
    keyed_request_make_keys(keyed);
    if (difference != NULL) {
        const struct toolchain_ref *ref = &keyed->request.toolchain;
        const bool can_be_run = ref->path != NULL && !toolchain_ref_is_library(ref);
        keyed->mode = can_be_run ? MODE_OPAQUE : MODE_UNUSABLE;
        keyed->request.uncached = difference;
    }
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
        shared_compile_start(&pipeline->waiter);
}

/* Whether the client may have other files at the toolchain's paths. */
static bool view_is_in_doubt(const struct pipeline *pipeline)
{
    const struct keyed_request *keyed = pipeline->keyed;
    const struct identity *identity = &keyed->toolchain->identity;
    const struct toolchain_ref *ref = &keyed->request.toolchain;
    if (identity->id == NULL || identity->watches.count == 0 ||
        keyed->request.product == PRODUCT_NONE)
        return false;
    /* The client's stamp is also out of date once the file has been replaced during its build. */
    return (ref->path != NULL && !hash_equal(identity->stamp, ref->stamp)) ||
           !circumstances_share_root(pipeline->caller->circumstances,
                                     &keyed->services->circumstances);
}

static void ask_to_look(struct pipeline *pipeline)
{
    const struct identity *identity = &pipeline->keyed->toolchain->identity;
    struct strings paths = {0};
    for (size_t i = 0; i < identity->watches.count; i++)
        VEC_PUSH(&pipeline->keyed->arena, &paths, identity->watches.items[i].path);
    pipeline->awaits_look = true;
    message_put_look(&pipeline->caller->channel->output, pipeline->id, &paths);
    channel_flush(pipeline->caller->channel);
}

static bool is_audited(const struct pipeline *pipeline)
{
    const struct toolchain_ref *ref = &pipeline->keyed->request.toolchain;
    return pipeline->caller->circumstances->is_audited && ref->path != NULL &&
           (pipeline->keyed->services->folder != NULL || !toolchain_ref_is_library(ref));
}

static void on_toolchain_ready(struct toolchain_waiter *toolchain_waiter)
{
    struct pipeline *pipeline = CONTAINER_OF(toolchain_waiter, struct pipeline, toolchain_waiter);
    if (is_audited(pipeline))
        proceed(pipeline, "LD_AUDIT may change the compiler's libraries");
    else if (pipeline->keyed->toolchain->identity.is_overridden)
        proceed(pipeline, "LD_PRELOAD may change the compiler");
    else if (view_is_in_doubt(pipeline))
        ask_to_look(pipeline);
    else
        proceed(pipeline, NULL);
}

void caller_init(struct caller *caller, struct channel *channel,
                 const struct circumstances *circumstances)
{
    *caller = (struct caller){.channel = channel, .circumstances = circumstances};
    list_init(&caller->pipelines);
}

void caller_request(struct caller *caller, uint32_t id, struct keyed_request *keyed)
{
    struct pipeline *pipeline = MEM_NEW(struct pipeline);
    *pipeline = (struct pipeline){
        .caller = caller,
        .id = id,
        .keyed = keyed,
        .started_us = clock_now_us(),
        .toolchain_waiter = {.on_ready = on_toolchain_ready},
        .lookup = {.on_slow = on_lookup_slow, .on_end = on_lookup_end},
        .waiter = {.keyed = keyed,
                   .on_run = on_run,
                   .on_completed = on_completed,
                   .can_start_over = true},
    };
    list_append(&caller->pipelines, &pipeline->link);
    caller->pipeline_count++;
    if (preload_for(pipeline) != NULL)
        find_toolchain_again(pipeline);
    toolchain_when_ready(keyed->toolchain, &pipeline->toolchain_waiter);
}

static struct pipeline *find_pipeline(const struct caller *caller, uint32_t id)
{
    LIST_EACH (link, &caller->pipelines) {
        struct pipeline *pipeline = CONTAINER_OF(link, struct pipeline, link);
        if (pipeline->id == id)
            return pipeline;
    }
    return NULL;
}

void caller_ran(struct caller *caller, uint32_t id, const struct result *result)
{
    struct pipeline *pipeline = find_pipeline(caller, id);
    if (pipeline != NULL)
        shared_compile_ran(&pipeline->waiter, result);
}

void caller_saw(struct caller *caller, uint32_t id, struct hash stamps)
{
    struct pipeline *pipeline = find_pipeline(caller, id);
    if (pipeline == NULL || !pipeline->awaits_look)
        return;
    pipeline->awaits_look = false;
    const struct identity *identity = &pipeline->keyed->toolchain->identity;
    if (hash_equal(stamps, identity_stamps(identity))) {
        pipeline->keyed->request.toolchain.stamp = identity->stamp;
        proceed(pipeline, NULL);
    } else if (!start_over_if_changed(pipeline)) {
        proceed(pipeline, "the daemon sees another compiler at that path");
    }
}

/* Joiners that are let go may be this client's own, and may be answered and freed at once. */
static void set_suspended(struct caller *caller, bool is_suspended)
{
    caller->is_suspended = is_suspended;
    for (uint32_t id = 0; id < LIMIT_OPEN_REQUESTS; id++) {
        struct pipeline *pipeline = find_pipeline(caller, id);
        if (pipeline != NULL)
            shared_compile_set_suspended(&pipeline->waiter, is_suspended);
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
    while (!list_is_empty(&caller->pipelines))
        free_pipeline(CONTAINER_OF(list_pop(&caller->pipelines), struct pipeline, link));
}
