#include "proto/message.h"

#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"

#include <stdlib.h>

static const char *first_set(const char *variable, const char *alternative)
{
    const char *value = self_variable(variable);
    if ((value == NULL || value[0] == '\0') && alternative != NULL)
        value = self_variable(alternative);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

/*
 * Reads the proxy variables as curl does. curl ignores HTTP_PROXY, because a request's header can
 * set that variable under CGI.
 */
static void read_proxies(struct remote_config *config)
{
    const char *for_all = first_set("all_proxy", "ALL_PROXY");
    const char *for_http = first_set("http_proxy", NULL);
    const char *for_https = first_set("https_proxy", "HTTPS_PROXY");
    config->http_proxy = for_http != NULL ? for_http : for_all;
    config->https_proxy = for_https != NULL ? for_https : for_all;
    config->no_proxy = first_set("no_proxy", "NO_PROXY");
}

struct remote_config remote_config_from(const struct settings *settings, struct arena *arena)
{
    struct remote_config config = {.url = settings_text(settings, SETTING_REMOTE)};
    config.is_read_only = settings_is_on(settings, SETTING_REMOTE_READONLY);
    if (config.url == NULL)
        return config;
    config.token = settings_text(settings, SETTING_REMOTE_TOKEN);
    config.ca_file = settings_text(settings, SETTING_REMOTE_CA_FILE);
    if (config.ca_file != NULL)
        config.ca_file = path_resolve(arena, file_working_folder(arena), config.ca_file);
    read_proxies(&config);
    if (text_after(config.url, "s3://") != NULL) {
        config.aws_access_key = first_set("AWS_ACCESS_KEY_ID", NULL);
        config.aws_secret_key = first_set("AWS_SECRET_ACCESS_KEY", NULL);
        config.aws_session_token = first_set("AWS_SESSION_TOKEN", NULL);
        config.aws_region = first_set("AWS_REGION", "AWS_DEFAULT_REGION");
        config.aws_endpoint = first_set("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    }
    return config;
}

void remote_config_encode(struct buf *out, const struct remote_config *config)
{
    wire_put_text(out, config->url);
    wire_put_text(out, config->token);
    wire_put_text(out, config->ca_file);
    wire_put_text(out, config->aws_access_key);
    wire_put_text(out, config->aws_secret_key);
    wire_put_text(out, config->aws_session_token);
    wire_put_text(out, config->aws_region);
    wire_put_text(out, config->aws_endpoint);
    wire_put_text(out, config->http_proxy);
    wire_put_text(out, config->https_proxy);
    wire_put_text(out, config->no_proxy);
    wire_put_number(out, config->is_read_only);
}

struct remote_config remote_config_decode(struct wire_reader *reader)
{
    struct remote_config config;
    config.url = wire_get_optional_text(reader);
    config.token = wire_get_optional_text(reader);
    config.ca_file = wire_get_optional_text(reader);
    config.aws_access_key = wire_get_optional_text(reader);
    config.aws_secret_key = wire_get_optional_text(reader);
    config.aws_session_token = wire_get_optional_text(reader);
    config.aws_region = wire_get_optional_text(reader);
    config.aws_endpoint = wire_get_optional_text(reader);
    config.http_proxy = wire_get_optional_text(reader);
    config.https_proxy = wire_get_optional_text(reader);
    config.no_proxy = wire_get_optional_text(reader);
    config.is_read_only = wire_get_flag(reader);
    return config;
}

struct queue_config queue_config_from(const struct settings *settings, struct arena *arena)
{
    struct queue_config config = {.url = settings_text(settings, SETTING_QUEUE)};
    if (config.url == NULL)
        return config;
    config.token = settings_text(settings, SETTING_QUEUE_TOKEN);
    config.ca_file = settings_text(settings, SETTING_QUEUE_CA_FILE);
    if (config.ca_file != NULL)
        config.ca_file = path_resolve(arena, file_working_folder(arena), config.ca_file);
    return config;
}

void queue_config_encode(struct buf *out, const struct queue_config *config)
{
    wire_put_text(out, config->url);
    wire_put_text(out, config->token);
    wire_put_text(out, config->ca_file);
}

struct queue_config queue_config_decode(struct wire_reader *reader)
{
    struct queue_config config;
    config.url = wire_get_optional_text(reader);
    config.token = wire_get_optional_text(reader);
    config.ca_file = wire_get_optional_text(reader);
    return config;
}

void message_put_hello(struct buf *out, const struct hello *hello)
{
    const size_t start = frame_begin(out, MESSAGE_HELLO);
    wire_put_text(out, hello->build);
    wire_put_number(out, hello->jobs);
    wire_put_number(out, hello->max_size);
    wire_put_number(out, hello->idle_timeout_ms);
    wire_put_number(out, hello->is_nested);
    wire_put_number(out, hello->dedupe_mode);
    process_context_encode(out, &hello->process_context);
    remote_config_encode(out, &hello->remote);
    queue_config_encode(out, &hello->queue);
    frame_end(out, start, 0);
}

bool message_get_hello(struct slice payload, struct hello *hello)
{
    struct wire_reader reader = {.rest = payload};
    hello->build = wire_get_text(&reader);
    hello->jobs = wire_get_number(&reader, SETTINGS_MAX_JOBS);
    hello->max_size = wire_get_number(&reader, INT64_MAX);
    hello->idle_timeout_ms = wire_get_number(&reader, INT64_MAX);
    hello->is_nested = wire_get_flag(&reader);
    hello->dedupe_mode = (enum dedupe_mode)wire_get_number(&reader, DEDUPE_UNCHECKED);
    hello->process_context = process_context_decode(&reader);
    hello->remote = remote_config_decode(&reader);
    hello->queue = queue_config_decode(&reader);
    return wire_finished(&reader);
}

static size_t begin_with_id(struct buf *out, enum message_type type, uint32_t id)
{
    const size_t start = frame_begin(out, type);
    wire_put_number(out, id);
    return start;
}

uint32_t message_get_id(struct slice payload)
{
    return wire_get_u32(&(struct wire_reader){.rest = payload});
}

void message_put_compile(struct buf *out, uint32_t id, const struct request *request)
{
    const size_t start = begin_with_id(out, MESSAGE_COMPILE, id);
    request_encode(out, request, CONTENT_BY_ID);
    frame_end(out, start, 0);
}

bool message_get_compile(struct slice payload, struct arena *arena, const struct contents *contents,
                         uint32_t *id, struct request *request)
{
    struct wire_reader reader = {.rest = payload};
    *id = wire_get_u32(&reader);
    request_decode(&reader, arena, contents, request);
    return wire_finished(&reader);
}

void message_put_run(struct buf *out, uint32_t id, struct fork_offer offer)
{
    const size_t start = begin_with_id(out, MESSAGE_RUN, id);
    wire_put_text(out, offer.address);
    wire_put_number(out, offer.needs_check);
    wire_put_number(out, offer.is_ready);
    frame_end(out, start, 0);
}

bool message_get_run(struct slice payload, struct fork_offer *offer)
{
    struct wire_reader reader = {.rest = payload};
    wire_get_u32(&reader);
    offer->address = wire_get_optional_text(&reader);
    offer->needs_check = wire_get_flag(&reader);
    offer->is_ready = wire_get_flag(&reader);
    wire_require(&reader, offer->address != NULL || !offer->needs_check);
    return wire_finished(&reader);
}

void message_put_ran(struct buf *out, uint32_t id, enum fork_outcome fork_outcome,
                     const struct result *result)
{
    const size_t start = begin_with_id(out, MESSAGE_RAN, id);
    wire_put_number(out, fork_outcome);
    result_encode(out, result);
    frame_end(out, start, 0);
}

bool message_get_ran(struct slice payload, struct arena *arena, uint32_t *id,
                     enum fork_outcome *fork_outcome, struct result *result)
{
    struct wire_reader reader = {.rest = payload};
    *id = wire_get_u32(&reader);
    *fork_outcome = (enum fork_outcome)wire_get_number(&reader, FORK_OUTCOME_COUNT - 1);
    result_decode(&reader, arena, result);
    return wire_finished(&reader);
}

void message_put_cancel(struct buf *out, uint32_t id)
{
    frame_end(out, begin_with_id(out, MESSAGE_CANCEL, id), 0);
}

void message_put_look(struct buf *out, uint32_t id, const struct strings *paths)
{
    const size_t start = begin_with_id(out, MESSAGE_LOOK, id);
    wire_put_strings(out, paths);
    frame_end(out, start, 0);
}

static void answer_look(struct buf *out, struct slice payload)
{
    struct arena arena = {0};
    struct wire_reader reader = {.rest = payload};
    const size_t start = begin_with_id(out, MESSAGE_SEEN, wire_get_u32(&reader));
    const struct strings paths = wire_get_strings(&reader, &arena);
    struct buf stamps = {0};
    for (size_t i = 0; i < paths.count; i++) {
        const struct stamp stamp = stamp_of_path(paths.items[i]);
        buf_append(&stamps, SLICE_OVER(stamp));
    }
    const struct hash hash = hash_of(arena_take(&arena, &stamps));
    wire_put_bytes(out, SLICE_OVER(hash));
    frame_end(out, start, 0);
    arena_close(&arena);
}

bool message_answer(struct buf *out, struct frame frame)
{
    if (frame.type == MESSAGE_PING)
        frame_put(out, MESSAGE_PONG, SLICE(""));
    else if (frame.type == MESSAGE_LOOK)
        answer_look(out, frame.payload);
    else
        return false;
    return true;
}

bool message_get_seen(struct slice payload, uint32_t *id, struct hash *stamps)
{
    struct wire_reader reader = {.rest = payload};
    *id = wire_get_u32(&reader);
    *stamps = wire_get_hash(&reader);
    return wire_finished(&reader);
}

const char *reply_origin_name(enum reply_origin origin)
{
    static const char *const names[] = {
        [REPLY_COMPILED] = "miss",         [REPLY_HIT] = "hit",
        [REPLY_REMOTE_HIT] = "remote hit", [REPLY_JOINED] = "joined",
        [REPLY_UNCACHED] = "not cached",
    };
    return names[origin];
}

void message_put_reply(struct buf *out, uint32_t id, const struct reply *reply)
{
    const size_t start = begin_with_id(out, MESSAGE_REPLY, id);
    wire_put_number(out, reply->origin);
    wire_put_number(out, reply->started_us);
    wire_put_number(out, reply->finished_us);
    wire_put_number(out, reply->worker_pid);
    wire_put_number(out, reply->wanted_requests);
    wire_put_number(out, reply->is_deduplicated);
    wire_put_bytes(out, SLICE_OVER(reply->essence));
    result_encode(out, &reply->result);
    frame_end(out, start, 0);
}

bool message_get_reply(struct slice payload, struct arena *arena, struct reply *reply)
{
    struct wire_reader reader = {.rest = payload};
    wire_get_u32(&reader);
    reply->origin = (enum reply_origin)wire_get_number(&reader, REPLY_UNCACHED);
    reply->started_us = wire_get_number(&reader, INT64_MAX);
    reply->finished_us = wire_get_number(&reader, INT64_MAX);
    reply->worker_pid = wire_get_u32(&reader);
    reply->wanted_requests = (uint32_t)wire_get_number(&reader, LIMIT_OPEN_REQUESTS);
    reply->is_deduplicated = wire_get_flag(&reader);
    reply->essence = wire_get_hash(&reader);
    result_decode(&reader, arena, &reply->result);
    return wire_finished(&reader);
}

void message_put_query(struct buf *out, const struct query *query)
{
    const size_t start = frame_begin(out, MESSAGE_QUERY);
    wire_put_number(out, query->kind);
    wire_put_number(out, query->limit);
    toolchain_ref_encode(out, &query->toolchain);
    frame_end(out, start, 0);
}

bool message_get_query(struct slice payload, struct query *query)
{
    struct wire_reader reader = {.rest = payload};
    query->kind = (enum query_kind)wire_get_number(&reader, QUERY_STOP);
    query->limit = wire_get_u32(&reader);
    query->toolchain = toolchain_ref_decode(&reader);
    return wire_finished(&reader);
}

void message_put_job(struct buf *out, const struct request *request)
{
    const size_t start = frame_begin(out, MESSAGE_JOB);
    request_encode(out, request, CONTENT_INLINE);
    frame_end(out, start, 0);
}

void message_put_validate(struct buf *out, const struct strings *target_flags, struct slice module)
{
    const size_t start = frame_begin(out, MESSAGE_VALIDATE);
    wire_put_strings(out, target_flags);
    wire_put_bytes(out, module);
    frame_end(out, start, 0);
}

void message_put_done(struct buf *out, const struct result *result)
{
    const size_t start = frame_begin(out, MESSAGE_DONE);
    result_encode(out, result);
    frame_end(out, start, 0);
}

bool message_get_done(struct slice payload, struct arena *arena, struct result *result)
{
    struct wire_reader reader = {.rest = payload};
    result_decode(&reader, arena, result);
    return wire_finished(&reader);
}
