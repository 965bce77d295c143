#include "daemon/queue/helper.h"

#include "daemon/queue/helper_jobs.h"
#include "daemon/queue/layout.h"
#include "daemon/queue/messages.h"
#include "daemon/signals.h"
#include "daemon/system.h"
#include "proto/message.h"
#include "proto/platform/log.h"
#include "proto/platform/resources.h"
#include "proto/program/cli.h"

#include <stdlib.h>

enum { JOBS_PER_SLOT = 2 /* one job runs, and one is ready to run */ };

struct helper {
    uv_loop_t loop;
    struct arena arena;
    struct redis_login login;
    struct helper_jobs jobs;
    VEC(struct served_toolchain *) served;
    struct signals signals;
    uint64_t renewal;
    bool has_groups;
    bool is_reading;
    bool is_stopping;
    int status;
};

static struct helper *helper_of(struct session *session)
{
    return CONTAINER_OF(session, struct helper, jobs.session);
}

/*
 * Returns how many jobs the helper holds at most: enough to stay busy during a round trip to Redis
 * for more.
 */
static size_t capacity(const struct helper *helper)
{
    const struct helper_jobs *jobs = &helper->jobs;
    return JOBS_PER_SLOT * jobs->scheduler.limit +
           session_jobs_per_round_trip(&jobs->session, jobs->scheduler.limit, jobs->compile_us);
}

static void read_jobs(struct helper_jobs *jobs);

static void on_jobs(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    struct helper *helper = helper_of(session);
    helper->is_reading = false;
    helper->has_groups &= !reply_is_error(reply);
    for (size_t i = 0; i < reply_count(reply); i++) {
        const struct slice stream = reply_bytes(reply_at(reply_at(reply, i), 0));
        for (size_t j = 0; j < helper->served.count; j++) {
            if (slice_equal(stream, slice_of(helper->served.items[j]->stream)))
                helper_jobs_take(&helper->jobs, helper->served.items[j],
                                 reply_at(reply_at(reply, i), 1));
        }
    }
    read_jobs(&helper->jobs);
}

static void read_jobs(struct helper_jobs *jobs)
{
    struct helper *helper = helper_of(&jobs->session);
    if (helper->is_reading || !helper->has_groups || jobs->count >= capacity(helper))
        return;
    struct arena arena = {0};
    const char *const start[] = {
        "XREADGROUP", "GROUP",
        QUEUE_GROUP,  jobs->name,
        "COUNT",      arena_printf(&arena, "%zu", capacity(helper) - jobs->count),
        "BLOCK",      arena_printf(&arena, "%d", QUEUE_BLOCK_MS),
        "STREAMS"};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(&arena, &words, start[i]);
    for (size_t i = 0; i < helper->served.count; i++)
        VEC_PUSH(&arena, &words, helper->served.items[i]->stream);
    for (size_t i = 0; i < helper->served.count; i++)
        VEC_PUSH(&arena, &words, ">");
    session_send_words(&jobs->session.blocking, on_jobs, 0, &words);
    helper->is_reading = true;
    arena_close(&arena);
}

static void on_claimed(struct session *session, const redisReply *reply, uint64_t index)
{
    struct helper *helper = helper_of(session);
    struct served_toolchain *served = helper->served.items[index];
    if (reply_count(reply) > 0)
        served->claim_cursor = reply_entry_id(reply_at(reply, 0));
    helper_jobs_take(&helper->jobs, served, reply_at(reply, 1));
}

static void on_announced(struct session *session, const redisReply *reply, uint64_t made_groups)
{
    struct helper *helper = helper_of(session);
    struct helper_jobs *jobs = &helper->jobs;
    if (made_groups && !helper->has_groups && !reply_is_error(reply)) {
        helper->has_groups = true;
        log_printf("waiting for jobs, as %s", jobs->name);
    }
    for (size_t i = 0; i < helper->served.count && helper->has_groups; i++) {
        const struct served_toolchain *served = helper->served.items[i];
        helper_jobs_renew(jobs, served, ++helper->renewal);
        if (jobs->count <= capacity(helper))
            session_send(&session->commands, on_claimed, i,
                         "XAUTOCLAIM %s " QUEUE_GROUP " %s %d %s COUNT %d", served->stream,
                         jobs->name, QUEUE_SILENCE_MS, served->claim_cursor.text,
                         (int)jobs->scheduler.limit);
    }
    read_jobs(jobs);
}

/*
 * Adds this helper to the roster, and creates or renews its job streams. `reply` is Redis's reply
 * to TIME. One transaction creates the keys and sets their expiry, so that no key ever lacks an
 * expiry.
 */
static void announce(struct session *session, const redisReply *reply, uint64_t tag)
{
    struct helper *helper = helper_of(session);
    struct session_connection *commands = &session->commands;
    const long long now_ms = (long long)session_take_time(session, reply, tag);
    session_send(commands, NULL, 0, "MULTI");
    for (size_t i = 0; i < helper->served.count; i++) {
        const struct served_toolchain *served = helper->served.items[i];
        if (!helper->has_groups)
            session_send(commands, NULL, 0, "XGROUP CREATE %s " QUEUE_GROUP " 0 MKSTREAM",
                         served->stream);
        session_send(commands, NULL, 0, "PEXPIRE %s %d", served->stream, QUEUE_KEY_LIFE_MS);
        session_send(commands, NULL, 0, "ZADD " QUEUE_HELPERS_KEY " %lld %b", now_ms,
                     served->roster_member.data, served->roster_member.size);
    }
    session_send(commands, NULL, 0, "ZREMRANGEBYSCORE " QUEUE_HELPERS_KEY " -inf %lld",
                 now_ms - QUEUE_KEY_LIFE_MS);
    session_send(commands, NULL, 0, "PEXPIRE " QUEUE_HELPERS_KEY " %d", QUEUE_KEY_LIFE_MS);
    session_send(commands, on_announced, !helper->has_groups, "EXEC");
}

static void stop(struct helper *helper, int status)
{
    struct helper_jobs *jobs = &helper->jobs;
    if (helper->is_stopping)
        return;
    helper->is_stopping = true;
    helper->status = status;
    system_notify("STOPPING=1");
    helper_jobs_abandon(jobs);
    for (size_t i = 0; i < helper->served.count && jobs->session.state == SESSION_UP; i++) {
        const struct served_toolchain *served = helper->served.items[i];
        session_send(&jobs->session.commands, NULL, 0, "ZREM " QUEUE_HELPERS_KEY " %b",
                     served->roster_member.data, served->roster_member.size);
        session_send(&jobs->session.commands, NULL, 0, "XGROUP DELCONSUMER %s " QUEUE_GROUP " %s",
                     served->stream, jobs->name);
    }
    session_close(&jobs->session);
    worker_executor_close(&jobs->workers);
    scheduler_close(&jobs->scheduler);
    signals_close(&helper->signals);
}

static void on_beat(struct session *session)
{
    struct helper *helper = helper_of(session);
    for (size_t i = 0; i < helper->served.count; i++) {
        if (!identity_is_current(&helper->served.items[i]->identity)) {
            log_printf("stopping: the toolchain %s has changed",
                       helper->served.items[i]->identity.name);
            stop(helper, EXIT_FAILURE);
            return;
        }
    }
    if (session->state == SESSION_UP)
        session_ask_time(session, announce);
}

static void on_down(struct session *session)
{
    struct helper *helper = helper_of(session);
    helper->has_groups = helper->is_reading = false;
    helper_jobs_abandon(&helper->jobs);
}

static void on_error(struct session *session, const char *cause, bool is_new)
{
    (void)session;
    if (is_new)
        log_printf("the queue: %s", cause);
}

static void on_signal(struct signals *signals)
{
    log_printf("stopping: it was sent a signal");
    stop(CONTAINER_OF(signals, struct helper, signals), EXIT_SUCCESS);
}

static const char *add_toolchain(struct helper *helper, const char *name, size_t slots)
{
    struct served_toolchain *served = ARENA_NEW(&helper->arena, struct served_toolchain, 1);
    const char *problem =
        served_toolchain_init(served, &helper->arena, name, helper->jobs.name, slots);
    bool is_new = problem == NULL;
    for (size_t i = 0; i < helper->served.count && is_new; i++)
        is_new = !text_equal(helper->served.items[i]->stream, served->stream);
    if (!is_new) {
        identity_close(&served->identity);
        return problem;
    }
    log_printf("serving the toolchain %s (%s)", served->identity.name, served->identity.id);
    VEC_PUSH(&helper->arena, &helper->served, served);
    return NULL;
}

static void serve(struct helper *helper, size_t slots)
{
    static const struct session_handlers handlers = {on_beat, on_beat, on_down, on_error};
    struct helper_jobs *jobs = &helper->jobs;
    list_init(&jobs->all);
    helper_files_init(&jobs->files);
    scheduler_init(&jobs->scheduler, &helper->loop, slots);
    worker_executor_init(&jobs->workers, &helper->loop, &jobs->scheduler, &helper->arena);
    signals_init(&helper->signals, &helper->loop, on_signal);
    session_init(&jobs->session, &helper->loop, &helper->login, &handlers);
    session_set_wanted(&jobs->session, true);
    system_notify("READY=1");
    uv_run(&helper->loop, UV_RUN_DEFAULT);
    uv_loop_close(&helper->loop);
}

static const char *make_name(struct arena *arena)
{
    char host[UV_MAXHOSTNAMESIZE] = "helper";
    uv_os_gethostname(host, &(size_t){sizeof host});
    return queue_name_from(arena, arena_printf(arena, "%.64s-%d-%s", host, (int)uv_os_getpid(),
                                               queue_name_random(arena, 2)));
}

int helper_run(const struct strings *more_toolchains, struct settings *settings)
{
    const struct queue_config config = queue_config_from(settings, &settings->arena);
    const uint64_t jobs = settings_number(settings, SETTING_JOBS);
    const size_t slots = jobs > 0 ? (size_t)jobs : cpus_available();
    struct helper helper = {
        .login = {config.url, config.token, config.ca_file},
        .jobs = {.name = make_name(&settings->arena),
                 .limits = {settings_number(settings, SETTING_TIMEOUT),
                            settings_number(settings, SETTING_MAX_MEMORY)},
                 .on_answered = read_jobs,
                 .compile_us = QUEUE_USUAL_COMPILE_US},
    };
    const char *problem = add_toolchain(&helper, settings_text(settings, SETTING_TOOLCHAIN), slots);
    for (size_t i = 0; i < more_toolchains->count && problem == NULL; i++)
        problem = add_toolchain(&helper, more_toolchains->items[i], slots);
    if (problem == NULL && uv_loop_init(&helper.loop) != 0)
        problem = "cannot start the event loop";
    if (problem == NULL)
        serve(&helper, slots);
    else
        helper.status = cli_fail(EXIT_FAILURE, "%s", problem);
    for (size_t i = 0; i < helper.served.count; i++)
        identity_close(&helper.served.items[i]->identity);
    arena_close(&helper.arena);
    return helper.status;
}
