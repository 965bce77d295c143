/* The back end for redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. Valkey speaks the same. */
#include "cache/remote/backend.h"

#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <curl/curl.h>
#include <hiredis/hiredis.h>
#include <stdlib.h>
#include <string.h>

#define KEY_PREFIX "shaderd:ac:"

enum { DEFAULT_PORT = 6379 };

struct redis {
    struct backend backend;
    const struct remote_config *config;
    redisContext *context; /* null while not connected */
};

struct address {
    const char *host;
    uint64_t port;
    const char *user;
    const char *password;
    const char *database;
};

static struct timeval timeval_of(int milliseconds)
{
    return (struct timeval){milliseconds / 1000, (long)(milliseconds % 1000) * 1000};
}

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    const char *copy = text != NULL && text[0] != '\0' ? arena_text(arena, text) : NULL;
    curl_free(text);
    return copy;
}

static bool parse_address(struct arena *arena, const struct remote_config *config,
                          struct address *address)
{
    CURLU *url = mem_check(curl_url());
    curl_url_set(url, CURLUPART_URL, config->url, CURLU_NON_SUPPORT_SCHEME);
    const char *port = url_part(arena, url, CURLUPART_PORT, 0);
    const char *path = url_part(arena, url, CURLUPART_PATH, 0);
    const char *password = url_part(arena, url, CURLUPART_PASSWORD, CURLU_URLDECODE);
    *address = (struct address){
        .host = url_part(arena, url, CURLUPART_HOST, 0),
        .port = DEFAULT_PORT,
        .user = url_part(arena, url, CURLUPART_USER, CURLU_URLDECODE),
        .password = password != NULL ? password : config->token,
        .database = path != NULL && path[1] != '\0' ? path + 1 : NULL,
    };
    curl_url_cleanup(url);
    if (address->host != NULL && address->host[0] == '[')
        address->host =
            arena_printf(arena, "%.*s", (int)strlen(address->host) - 2, address->host + 1);
    return address->host != NULL &&
           (port == NULL || text_to_number(port, 10, UINT16_MAX, &address->port));
}

static void disconnect(struct redis *redis)
{
    redisFree(redis->context);
    redis->context = NULL;
}

/* Frees `reply`, after copying a string in it to the call's body. */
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
        /* Only the error's code: its text may repeat the command, with a password. */
        call->cause = arena_printf(call->arena, "the server answered %.*s",
                                   (int)strcspn(reply->str, " "), reply->str);
        status = BACKEND_FAILED;
    } else if (reply->type == REDIS_REPLY_STRING) {
        call->body = arena_copy(call->arena, (struct slice){reply->str, (size_t)reply->len});
    }
    freeReplyObject(reply);
    return status;
}

static bool log_in(struct redis *redis, struct backend_call *call, const struct address *address)
{
    redisContext *context = redis->context;
    if (address->password != NULL) {
        redisReply *reply =
            address->user != NULL
                ? redisCommand(context, "AUTH %s %s", address->user, address->password)
                : redisCommand(context, "AUTH %s", address->password);
        if (take_reply(redis, call, reply) == BACKEND_FAILED)
            return false;
    }
    return address->database == NULL ||
           take_reply(redis, call, redisCommand(context, "SELECT %s", address->database)) !=
               BACKEND_FAILED;
}

static bool open_connection(struct redis *redis, struct backend_call *call)
{
    struct address address;
    if (!parse_address(call->arena, redis->config, &address)) {
        call->cause = "the URL is malformed";
        return false;
    }
    redis->context = mem_check(redisConnectWithTimeout(address.host, (int)address.port,
                                                       timeval_of(BACKEND_CONNECT_TIMEOUT_MS)));
    if (redis->context->err != 0)
        call->cause = arena_printf(call->arena, "cannot connect: %s", redis->context->errstr);
    else if (redisSetTimeout(redis->context, timeval_of(BACKEND_GET_TIMEOUT_MS)) == REDIS_OK &&
             log_in(redis, call, &address))
        return true;
    disconnect(redis);
    return false;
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
 * Only using a connection shows that the server closed it while it was idle. So a command that
 * breaks an old connection, other than by timing out, is sent again on a new one.
 */
static enum backend_status run_command(struct redis *redis, struct backend_call *call,
                                       command_fn *command)
{
    if (redis->context != NULL) {
        const uint64_t started_us = clock_now_us();
        redisReply *reply = command(redis->context, call);
        if (reply != NULL || (clock_now_us() - started_us) / 1000 > BACKEND_GET_TIMEOUT_MS / 2)
            return take_reply(redis, call, reply);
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
    (void)is_stopping; /* hiredis cannot be interrupted, so a call ends by its timeout */
    struct redis *redis = MEM_NEW(struct redis);
    *redis = (struct redis){.backend = {get, put, has, close_redis}, .config = config};
    return &redis->backend;
}
