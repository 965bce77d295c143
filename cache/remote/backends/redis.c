/* The back end for redis:// and rediss://, which also works with Valkey. */
#include "cache/remote/backend.h"

#include "cache/remote/redis_connect.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

#define KEY_PREFIX "shaderd:ac:"

struct redis {
    struct backend backend;
    const struct remote_config *config;
    redisContext *context; /* null while not connected */
};

static void disconnect(struct redis *redis)
{
    redisFree(redis->context);
    redis->context = NULL;
}

/* Copies a string reply to the call's body, and frees `reply`. */
static enum backend_status take_reply(struct redis *redis, struct backend_call *call,
                                      redisReply *reply)
{
    if (reply == NULL) {
        call->cause = arena_printf(call->arena, "no answer: %s", redis->context->errstr);
        disconnect(redis);
        return BACKEND_FAILED;
    }
    const bool is_absent = reply->type == REDIS_REPLY_NIL ||
                           (reply->type == REDIS_REPLY_INTEGER && reply->integer == 0);
    enum backend_status status = is_absent ? BACKEND_ABSENT : BACKEND_DONE;
    if (reply->type == REDIS_REPLY_ERROR) {
        call->cause = redis_describe_error(call->arena, reply);
        status = BACKEND_FAILED;
    } else if (reply->type == REDIS_REPLY_STRING) {
        call->body = arena_copy(call->arena, (struct slice){reply->str, (size_t)reply->len});
    }
    freeReplyObject(reply);
    return status;
}

static bool open_connection(struct redis *redis, struct backend_call *call)
{
    const struct remote_config *config = redis->config;
    const struct redis_login login = {config->url, config->token, config->ca_file};
    redis->context = redis_connect(call->arena, &login, BACKEND_CONNECT_TIMEOUT_MS,
                                   BACKEND_GET_TIMEOUT_MS, &call->cause);
    return redis->context != NULL;
}

typedef redisReply *command_fn(redisContext *context, const struct backend_call *call);

static redisReply *send_get(redisContext *context, const struct backend_call *call)
{
    return redisCommand(context, "GET " KEY_PREFIX "%s", call->name);
}

static redisReply *send_exists(redisContext *context, const struct backend_call *call)
{
    return redisCommand(context, "EXISTS " KEY_PREFIX "%s", call->name);
}

static redisReply *send_set(redisContext *context, const struct backend_call *call)
{
    return redisCommand(context, "SET " KEY_PREFIX "%s %b", call->name, call->body.data,
                        call->body.size);
}

/*
 * Runs a command, and connects first if need be. The server may have closed an idle connection, or
 * have been demoted to a replica. Neither is noticed until a command fails, so that command is sent
 * again on a new connection. A command that timed out is not sent again.
 */
static enum backend_status run_command(struct redis *redis, struct backend_call *call,
                                       command_fn *command)
{
    if (redis->context != NULL) {
        const uint64_t started_us = clock_now_us();
        redisReply *reply = command(redis->context, call);
        const bool has_timed_out =
            (clock_now_us() - started_us) / 1000 > BACKEND_GET_TIMEOUT_MS / 2;
        if (reply != NULL ? !redis_is_demoted(reply) : has_timed_out)
            return take_reply(redis, call, reply);
        freeReplyObject(reply);
        disconnect(redis);
    }
    if (!open_connection(redis, call))
        return BACKEND_FAILED;
    return take_reply(redis, call, command(redis->context, call));
}

static enum backend_status get(struct backend *backend, struct backend_call *call)
{
    return run_command(CONTAINER_OF(backend, struct redis, backend), call, send_get);
}

static enum backend_status put(struct backend *backend, struct backend_call *call)
{
    return run_command(CONTAINER_OF(backend, struct redis, backend), call, send_set);
}

static enum backend_status has(struct backend *backend, struct backend_call *call)
{
    return run_command(CONTAINER_OF(backend, struct redis, backend), call, send_exists);
}

static void close_redis(struct backend *backend)
{
    struct redis *redis = CONTAINER_OF(backend, struct redis, backend);
    disconnect(redis);
    free(redis);
}

struct backend *backend_new_redis(const struct remote_config *config,
                                  const atomic_bool *is_stopping)
{
    (void)is_stopping; /* hiredis cannot be interrupted, so a call runs until its timeout */
    struct redis *redis = MEM_NEW(struct redis);
    *redis = (struct redis){.backend = {get, put, has, close_redis}, .config = config};
    return &redis->backend;
}
