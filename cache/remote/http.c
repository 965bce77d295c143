/* The back end for http://, https:// and s3://. */
#include "cache/remote/backend.h"

#include "build_config.h"
#include "cache/sha256.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum { HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404, HTTP_UNAUTHORIZED = 401 };

struct http {
    struct backend backend;
    const struct remote_config *config;
    const atomic_bool *is_stopping;
    const char *bucket_and_prefix; /* null unless this is S3 */
    CURL *curl;
    struct buf response;
};

static size_t on_data(char *data, size_t size, size_t count, void *context)
{
    struct http *http = context;
    if (http->response.size + size * count > BACKEND_MAX_ENTRY_SIZE)
        return 0;
    buf_append(&http->response, (struct slice){data, size * count});
    return size * count;
}

static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    const struct http *http = context;
    return *http->is_stopping;
}

static const char *region_of(const struct remote_config *config)
{
    return config->aws_region != NULL ? config->aws_region : "us-east-1";
}

/* AWS wants the bucket in the host's name; other servers want it in the path. */
static const char *s3_base_url(struct http *http, struct arena *arena)
{
    const struct remote_config *config = http->config;
    struct slice rest = slice_of(http->bucket_and_prefix);
    struct slice part = {0};
    struct buf url = {0};
    if (config->aws_endpoint != NULL) {
        buf_puts(&url, path_resolve(arena, config->aws_endpoint, ""));
    } else {
        slice_split(&rest, '/', &part);
        buf_printf(&url, "https://%.*s.s3.%s.amazonaws.com/", SLICE_FORMAT(part),
                   region_of(config));
    }
    while (slice_split(&rest, '/', &part)) {
        if (part.size == 0)
            continue;
        char *escaped = mem_check(curl_easy_escape(http->curl, part.data, (int)part.size));
        buf_printf(&url, "%s/", escaped);
        curl_free(escaped);
    }
    return arena_take(arena, &url).data;
}

static void sign(struct http *http, struct transfer *transfer, struct strings *headers)
{
    const struct remote_config *config = http->config;
    struct arena *arena = transfer->arena;
    if (config->aws_access_key == NULL || config->aws_secret_key == NULL)
        return; /* a public bucket */
    curl_easy_setopt(http->curl, CURLOPT_AWS_SIGV4,
                     arena_printf(arena, "aws:amz:%s:s3", region_of(config)));
    curl_easy_setopt(http->curl, CURLOPT_USERNAME, config->aws_access_key);
    curl_easy_setopt(http->curl, CURLOPT_PASSWORD, config->aws_secret_key);
    /* AWS requires this header, and libcurl 7 does not add it. */
    const struct sha256 digest = sha256_of(transfer->body);
    VEC_PUSH(arena, headers,
             arena_printf(arena, "x-amz-content-sha256: %s", hash_hex(arena, SLICE_OVER(digest))));
    if (config->aws_session_token != NULL)
        VEC_PUSH(arena, headers,
                 arena_printf(arena, "x-amz-security-token: %s", config->aws_session_token));
}

static void set_options(struct http *http, struct transfer *transfer, struct strings *headers)
{
    const struct remote_config *config = http->config;
    struct arena *arena = transfer->arena;
    const char *base = http->bucket_and_prefix != NULL ? s3_base_url(http, arena) : config->url;
    CURL *curl = http->curl;
    curl_easy_setopt(curl, CURLOPT_URL,
                     path_resolve(arena, base, arena_printf(arena, "ac/%s", transfer->name)));
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "shaderd/" VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)BACKEND_CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (config->ca_file != NULL)
        curl_easy_setopt(curl, CURLOPT_CAINFO, config->ca_file);
    if (http->bucket_and_prefix != NULL)
        sign(http, transfer, headers);
    else if (config->token != NULL)
        VEC_PUSH(arena, headers, arena_printf(arena, "Authorization: Bearer %s", config->token));
}

/* Returns the HTTP status, or 0 with the transfer's cause set. */
static long perform(struct http *http, struct transfer *transfer, struct strings headers)
{
    set_options(http, transfer, &headers);
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < headers.count; i++) {
        if (strpbrk(headers.items[i], "\r\n") != NULL)
            transfer->cause = "the token holds a line break";
        list = mem_check(curl_slist_append(list, headers.items[i]));
    }
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, list);

    long status = 0;
    if (transfer->cause == NULL) {
        const CURLcode code = curl_easy_perform(http->curl);
        if (code == CURLE_OK)
            curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
        else
            transfer->cause = curl_easy_strerror(code);
    }
    curl_easy_reset(http->curl); /* keeps the connection */
    curl_slist_free_all(list);
    transfer->body = arena_take(transfer->arena, &http->response);
    return status;
}

static enum backend_status judge(struct transfer *transfer, long status)
{
    if (status / 100 == 2)
        return BACKEND_DONE;
    const bool is_refusal = status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN;
    if (status != 0)
        transfer->cause = arena_printf(transfer->arena, "HTTP status %ld%s", status,
                                       is_refusal ? ": the token or key was refused" : "");
    return BACKEND_FAILED;
}

static enum backend_status get(struct backend *backend, struct transfer *transfer)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    curl_easy_setopt(http->curl, CURLOPT_TIMEOUT_MS, (long)BACKEND_GET_TIMEOUT_MS);
    const long status = perform(http, transfer, (struct strings){0});
    if (slice_contains(transfer->body, SLICE("<Code>NoSuchBucket</Code>")) &&
        status == HTTP_NOT_FOUND) {
        transfer->cause = "the bucket does not exist";
        return BACKEND_FAILED;
    }
    /* AWS says this of a missing key, to those who may not list the bucket. */
    const bool is_hidden = status == HTTP_FORBIDDEN && http->config->aws_access_key != NULL &&
                           slice_contains(transfer->body, SLICE("<Code>AccessDenied</Code>"));
    return status == HTTP_NOT_FOUND || is_hidden ? BACKEND_ABSENT : judge(transfer, status);
}

static enum backend_status put(struct backend *backend, struct transfer *transfer)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    curl_easy_setopt(http->curl, CURLOPT_TIMEOUT_MS, (long)BACKEND_PUT_TIMEOUT_MS);
    /* libcurl 7 signs a body only if it is given as for a POST. */
    curl_easy_setopt(http->curl, CURLOPT_CUSTOMREQUEST, "PUT");
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDSIZE, (long)transfer->body.size);
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, transfer->body.data);
    const char *type = "Content-Type: application/octet-stream";
    return judge(transfer, perform(http, transfer, strings_over(&type, 1)));
}

static void close_http(struct backend *backend)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    curl_easy_cleanup(http->curl);
    free(http);
}

struct backend *backend_new_http(const struct remote_config *config, const atomic_bool *is_stopping)
{
    struct http *http = MEM_NEW(struct http);
    *http = (struct http){
        .backend = {get, put, close_http},
        .config = config,
        .is_stopping = is_stopping,
        .bucket_and_prefix = text_after(config->url, "s3://"),
        .curl = mem_check(curl_easy_init()),
    };
    return &http->backend;
}
