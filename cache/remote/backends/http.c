/* The back end for http://, https:// and s3://. */
#include "cache/remote/backend.h"

#include "build_config.h"
#include "cache/remote/backends/s3.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/clock.h"

#include <stdlib.h>
#include <string.h>

enum { HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404, HTTP_UNAUTHORIZED = 401 };
enum { MAX_REDIRECTS = 5 };

struct http {
    struct backend backend;
    const struct remote_config *config;
    const atomic_bool *is_stopping;
    CURL *curl;
    struct buf response;
};

/* One HTTP request and its response. An operation that is redirected makes several requests. */
struct http_request {
    const char *url;
    struct strings headers;
    long timeout_ms;
    long status;          /* 0 if there was no response */
    const char *location; /* the URL that the response redirects to, or null */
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

static bool is_https(const char *url)
{
    return text_starts_any_case(url, "https:");
}

/*
 * Builds the request to the configured URL. Only this request carries credentials; a request that
 * follows a redirect does not.
 */
static struct http_request first_request(struct http *http, struct backend_call *call,
                                         long timeout_ms)
{
    const struct remote_config *config = http->config;
    struct arena *arena = call->arena;
    struct http_request request = {.timeout_ms = timeout_ms};
    const char *base = config->url;
    if (s3_is_configured(config)) {
        base = s3_base_url(arena, config, http->curl);
        s3_sign(arena, config, http->curl, call->body, &request.headers);
    } else if (config->token != NULL) {
        VEC_PUSH(arena, &request.headers,
                 arena_printf(arena, "Authorization: Bearer %s", config->token));
    }
    request.url = path_resolve(arena, base, arena_printf(arena, "ac/%s", call->name));
    return request;
}

static void set_destination(CURL *curl, const struct remote_config *config, const char *url)
{
    curl_easy_setopt(curl, CURLOPT_URL, url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    /* An empty string stops libcurl from reading proxies from the daemon's own environment. */
    const char *proxy = is_https(url) ? config->https_proxy : config->http_proxy;
    curl_easy_setopt(curl, CURLOPT_PROXY, proxy != NULL ? proxy : "");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, config->no_proxy != NULL ? config->no_proxy : "");
    /* Without this, Windows's Schannel refuses a certificate whose CA has no revocation list. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    curl_easy_setopt(curl, CURLOPT_PROXY_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (config->ca_file != NULL) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, config->ca_file);
        /* Trust only `ca_file`, and not libcurl's default folder of CA certificates. */
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void set_options(struct http *http, const struct http_request *request)
{
    CURL *curl = http->curl;
    set_destination(curl, http->config, request->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "shaderd/" VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)BACKEND_CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, request->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

/*
 * Sends the request. On success, sets the request's status and location and the call's body. On
 * failure, sets the call's cause.
 */
static void perform(struct http *http, struct backend_call *call, struct http_request *request)
{
    set_options(http, request);
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < request->headers.count; i++) {
        if (strpbrk(request->headers.items[i], "\r\n") != NULL)
            call->cause = "the token holds a line break";
        list = mem_check(curl_slist_append(list, request->headers.items[i]));
    }
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, list);

    char *location = NULL;
    if (call->cause == NULL) {
        const CURLcode code = curl_easy_perform(http->curl);
        if (code == CURLE_OK) {
            curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &request->status);
            curl_easy_getinfo(http->curl, CURLINFO_REDIRECT_URL, &location);
        } else {
            call->cause = curl_easy_strerror(code);
        }
    }
    request->location = location != NULL ? arena_text(call->arena, location) : NULL;
    curl_easy_reset(http->curl); /* the connection stays open */
    curl_slist_free_all(list);
    call->body = arena_take(call->arena, &http->response);
}

/*
 * Removes the user and password, which a relative redirect inherits from the first URL. Returns
 * null if the URL is malformed.
 */
static const char *without_credentials(struct arena *arena, const char *location)
{
    CURLU *url = mem_check(curl_url());
    char *text = NULL;
    curl_url_set(url, CURLUPART_URL, location, 0);
    curl_url_set(url, CURLUPART_USER, NULL, 0);
    curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
    curl_url_get(url, CURLUPART_URL, &text, 0);
    const char *copy = text != NULL ? arena_text(arena, text) : NULL;
    curl_free(text);
    curl_url_cleanup(url);
    return copy;
}

/*
 * Sends a GET, and returns the final HTTP status, or 0 on failure. This function follows redirects
 * itself, because libcurl would sign each redirected request, and would keep the same proxy when
 * the scheme changes.
 */
static long get_with_redirects(struct http *http, struct backend_call *call)
{
    const uint64_t started_us = clock_now_us();
    struct http_request request = first_request(http, call, BACKEND_GET_TIMEOUT_MS);
    for (unsigned redirects = 0; call->cause == NULL; redirects++) {
        perform(http, call, &request);
        if (request.location == NULL)
            return request.status;
        const char *url = without_credentials(call->arena, request.location);
        if (url == NULL)
            call->cause = "a redirect is malformed";
        else if (is_https(request.url) && !is_https(url))
            call->cause = "a redirect leaves HTTPS";
        else if (redirects == MAX_REDIRECTS)
            call->cause = "too many redirects";
        const long left_ms = BACKEND_GET_TIMEOUT_MS - (long)((clock_now_us() - started_us) / 1000);
        request = (struct http_request){.url = url, .timeout_ms = MAX_OF(left_ms, 1L)};
    }
    return 0;
}

static enum backend_status interpret_status(struct backend_call *call, long status)
{
    if (status / 100 == 2)
        return BACKEND_DONE;
    if (status == 0)
        return BACKEND_FAILED;
    const char *code = s3_error_code(call->arena, call->body);
    const char *meaning = "";
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        meaning = ": the token or key was refused";
    else if (text_equal(code, "NoSuchBucket"))
        meaning = ": the bucket does not exist";
    call->cause = arena_printf(call->arena, "HTTP status %ld%s%s%s", status,
                               code[0] != '\0' ? " " : "", code, meaning);
    return BACKEND_FAILED;
}

static enum backend_status get(struct backend *backend, struct backend_call *call)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    const long status = get_with_redirects(http, call);
    if (status != HTTP_NOT_FOUND && status != HTTP_FORBIDDEN)
        return interpret_status(call, status);
    const char *code = s3_error_code(call->arena, call->body);
    if (status == HTTP_NOT_FOUND)
        return text_equal(code, "NoSuchBucket") ? interpret_status(call, status) : BACKEND_ABSENT;
    /* S3 answers 403 for a missing key if the reader may not list the bucket. */
    const bool may_be_absent =
        text_equal(code, "AccessDenied") ||
        (code[0] == '\0' && s3_is_configured(http->config) && http->config->aws_access_key == NULL);
    return may_be_absent ? BACKEND_DENIED : interpret_status(call, status);
}

static enum backend_status put(struct backend *backend, struct backend_call *call)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    struct http_request request = first_request(http, call, BACKEND_PUT_TIMEOUT_MS);
    VEC_PUSH(call->arena, &request.headers, "Content-Type: application/octet-stream");
    /* libcurl 7 signs a body only if the body is passed with the options for a POST. */
    curl_easy_setopt(http->curl, CURLOPT_CUSTOMREQUEST, "PUT");
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDSIZE, (long)call->body.size);
    curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, call->body.data);
    perform(http, call, &request);
    return interpret_status(call, request.status);
}

/*
 * Any status other than success counts as absent, and so leads to an upload. If there is a real
 * error, the body of the upload's response will name it. A response to HEAD has no body.
 */
static enum backend_status has(struct backend *backend, struct backend_call *call)
{
    struct http *http = CONTAINER_OF(backend, struct http, backend);
    struct http_request request = first_request(http, call, BACKEND_GET_TIMEOUT_MS);
    curl_easy_setopt(http->curl, CURLOPT_NOBODY, 1L);
    perform(http, call, &request);
    if (request.status == 0)
        return BACKEND_FAILED;
    return request.status / 100 == 2 ? BACKEND_DONE : BACKEND_ABSENT;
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
        .backend = {get, put, has, close_http},
        .config = config,
        .is_stopping = is_stopping,
        .curl = mem_check(curl_easy_init()),
    };
    return &http->backend;
}
