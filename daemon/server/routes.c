#include "daemon/server/routes.h"

#include "cache/maintenance.h"
#include "cache/remote/backend.h"
#include "daemon/server/page.h"
#include "proto/platform/clock.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BUFFERED_SIZE = 320 << 20, /* for all request and response bodies in memory together */
    SMALL_SIZE = 1 << 20,          /* nearly all bodies are smaller than this */
    /* Extra memory that only small bodies may use, so that large bodies cannot block them. */
    RESERVE_SIZE = 32 << 20,
};

enum { HTTP_TOO_LARGE = 413 }; /* libmicrohttpd's name for this status varies by version */

enum route { ROUTE_NONE, ROUTE_HEALTH, ROUTE_ENTRY, ROUTE_STATUS, ROUTE_STATS, ROUTE_METRICS };
enum phase { PHASE_HEADERS, PHASE_BODY, PHASE_IN_STORE, PHASE_STORE_DONE };

struct http_request {
    struct routes *routes;
    struct MHD_Connection *connection;
    enum phase phase;
    enum route route;
    struct sha256 key;
    struct buf body;
    size_t sent_size;
    size_t buffered_size;
    struct arena arena; /* holds the response's body */
    struct store_operation operation;
    bool is_stored;
    uint64_t entry_count;
    uint64_t store_size;
};

static void count_buffered(struct http_request *request, size_t size)
{
    request->buffered_size += size;
    request->routes->buffered_size += size;
}

/*
 * Returns whether a body of `total` bytes may buffer `more` bytes. Closes stalled connections if
 * that is needed to make room.
 */
static bool find_room(struct routes *routes, size_t total, size_t more)
{
    const size_t target =
        (size_t)MAX_BUFFERED_SIZE + (total <= SMALL_SIZE ? RESERVE_SIZE : 0) - more;
    if (routes->buffered_size > target)
        routes->on_memory_short(routes, target);
    return routes->buffered_size <= target;
}

static enum MHD_Result respond(struct http_request *request, unsigned status, const char *type,
                               struct slice body)
{
    struct MHD_Response *response = mem_check(
        MHD_create_response_from_buffer(body.size, mem_unconst(body.data), MHD_RESPMEM_PERSISTENT));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Basic realm=\"shaderd\"");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW,
                                request->route == ROUTE_ENTRY ? "GET, HEAD, PUT" : "GET, HEAD");
    request->sent_size = body.size;
    count_buffered(request, body.size);
    const enum MHD_Result result = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond_text(struct http_request *request, unsigned status, const char *text)
{
    return respond(request, status, "text/plain", slice_of(text));
}

static enum MHD_Result refuse(struct http_request *request, enum metric metric, unsigned status,
                              const char *text)
{
    request->routes->metrics.values[metric]++;
    return respond_text(request, status, text);
}

static enum MHD_Result refuse_for_room(struct http_request *request)
{
    return refuse(request, METRIC_REFUSED, MHD_HTTP_SERVICE_UNAVAILABLE,
                  "too many transfers are under way\n");
}

static enum route find_route(const char *url, struct sha256 *key)
{
    static const char *const urls[] = {[ROUTE_HEALTH] = "/healthz",
                                       [ROUTE_STATUS] = "/",
                                       [ROUTE_STATS] = "/stats",
                                       [ROUTE_METRICS] = "/metrics"};
    const char *digits = text_after(url, "/ac/");
    if (digits != NULL) {
        const bool is_key =
            strlen(digits) == 2 * sizeof *key && strchr(digits, ':') == NULL &&
            OPENSSL_hexstr2buf_ex(key->bytes, sizeof key->bytes, NULL, digits, '\0') == 1;
        return is_key ? ROUTE_ENTRY : ROUTE_NONE;
    }
    for (size_t route = 0; route < COUNT_OF(urls); route++) {
        if (urls[route] != NULL && text_equal(url, urls[route]))
            return (enum route)route;
    }
    return ROUTE_NONE;
}

static const char *header(const struct http_request *request, const char *name)
{
    const char *value = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
    return value != NULL ? value : "";
}

/*
 * Returns the access that the request's token grants. The token is a Bearer token or, as a browser
 * sends it, the password of Basic authentication with any user name.
 */
static enum access authorize(const struct http_request *request)
{
    const char *credentials = header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (text_starts_any_case(credentials, "Bearer "))
        return tokens_check(&request->routes->tokens, credentials + strlen("Bearer "));
    char *password = NULL;
    char *user = MHD_basic_auth_get_username_password(request->connection, &password);
    const enum access access = tokens_check(&request->routes->tokens, password);
    MHD_free(user);
    MHD_free(password);
    return access;
}

static uint64_t max_entry_size(const struct routes *routes)
{
    return MIN_OF((uint64_t)BACKEND_MAX_ENTRY_SIZE, routes->store.max_size / 2);
}

/* Refuses a bad request as soon as its headers have arrived, before its body is read. */
static enum MHD_Result take_headers(struct http_request *request, const char *method,
                                    const char *url)
{
    const bool is_put = text_equal(method, MHD_HTTP_METHOD_PUT);
    const bool is_read =
        text_equal(method, MHD_HTTP_METHOD_GET) || text_equal(method, MHD_HTTP_METHOD_HEAD);
    const uint64_t length = strtoull(header(request, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
    const enum access access = authorize(request);
    request->phase = PHASE_BODY;
    request->route = find_route(url, &request->key);
    if (access == ACCESS_NONE && request->route != ROUTE_HEALTH)
        return refuse(request, METRIC_UNAUTHORIZED, MHD_HTTP_UNAUTHORIZED,
                      "a valid token is needed\n");
    if (request->route == ROUTE_NONE)
        return respond_text(request, MHD_HTTP_NOT_FOUND,
                            "entries are at /ac/ and 64 hexadecimal digits\n");
    if (!is_read && !(is_put && request->route == ROUTE_ENTRY))
        return respond_text(request, MHD_HTTP_METHOD_NOT_ALLOWED,
                            "that method is not allowed here\n");
    if (is_put && access != ACCESS_WRITE)
        return refuse(request, METRIC_UNAUTHORIZED, MHD_HTTP_FORBIDDEN,
                      "this token can only read\n");
    if (length > max_entry_size(request->routes))
        return refuse(request, METRIC_REFUSED, HTTP_TOO_LARGE,
                      "an entry may have 64 MiB, and half of the store's size\n");
    if (is_put && !find_room(request->routes, (size_t)length, (size_t)length))
        return refuse_for_room(request);
    return MHD_YES;
}

/*
 * libmicrohttpd cannot respond in the middle of a body, so a body that is too long ends the
 * connection.
 */
static enum MHD_Result take_part(struct http_request *request, const char *method,
                                 struct slice part)
{
    struct routes *routes = request->routes;
    if (!text_equal(method, MHD_HTTP_METHOD_PUT) ||
        request->body.size + part.size > max_entry_size(routes) ||
        !find_room(routes, request->body.size + part.size, part.size)) {
        routes->metrics.values[METRIC_REFUSED]++;
        return MHD_NO;
    }
    buf_append(&request->body, part);
    count_buffered(request, part.size);
    return MHD_YES;
}

static void resume(struct store_operation *operation)
{
    struct http_request *request = CONTAINER_OF(operation, struct http_request, operation);
    request->phase = PHASE_STORE_DONE;
    MHD_resume_connection(request->connection);
    request->routes->on_resumed(request->routes);
}

/*
 * Prepares a store operation, and suspends the connection. The route runs again when the operation
 * is done.
 */
static void suspend(struct http_request *request,
                    void (*run)(struct store_operation *, struct db *))
{
    request->phase = PHASE_IN_STORE;
    request->operation =
        (struct store_operation){.run = run, .done = resume, .record_size = request->body.size};
    MHD_suspend_connection(request->connection);
}

static void write_entry(struct store_operation *operation, struct db *db)
{
    struct http_request *request = CONTAINER_OF(operation, struct http_request, operation);
    const struct entry entry = {.record = buf_slice(&request->body), .is_listed = true};
    request->is_stored = entries_put(db, SLICE_OVER(request->key), &entry, clock_wall_ms());
}

/* The response waits for the commit, so that an acknowledged entry survives a crash. */
static enum MHD_Result put_entry(struct http_request *request)
{
    struct routes *routes = request->routes;
    if (request->body.size == 0)
        return respond_text(request, MHD_HTTP_BAD_REQUEST, "an entry cannot be empty\n");
    if (request->phase == PHASE_BODY) {
        suspend(request, write_entry);
        store_write_now(&routes->store, &request->operation);
        return MHD_YES;
    }
    if (!request->is_stored || !request->operation.is_committed)
        return refuse(request, METRIC_REFUSED, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "the store cannot be written\n");
    routes->metrics.values[METRIC_UPLOADS]++;
    routes->metrics.values[METRIC_RECEIVED_BYTES] += request->body.size;
    return respond_text(request, MHD_HTTP_CREATED, "");
}

static enum MHD_Result get_entry(struct http_request *request, bool sends_body)
{
    struct routes *routes = request->routes;
    struct entry entry;
    const bool is_hit =
        store_get(&routes->store, &request->arena, SLICE_OVER(request->key), &entry);
    if (is_hit && sends_body && !find_room(routes, entry.record.size, entry.record.size)) {
        arena_close(&request->arena);
        return refuse_for_room(request);
    }
    if (sends_body)
        metrics_count_lookup(&routes->metrics, is_hit, clock_wall_ms());
    if (!is_hit)
        return respond_text(request, MHD_HTTP_NOT_FOUND, "no such entry\n");
    routes->metrics.values[METRIC_SENT_BYTES] += sends_body ? entry.record.size : 0;
    return respond(request, MHD_HTTP_OK, "application/octet-stream", entry.record);
}

static void measure(struct store_operation *operation, struct db *db)
{
    struct http_request *request = CONTAINER_OF(operation, struct http_request, operation);
    request->entry_count = entries_count(db);
    request->store_size = maintenance_size(db);
}

static enum MHD_Result report(struct http_request *request)
{
    struct routes *routes = request->routes;
    if (request->phase == PHASE_BODY) {
        suspend(request, measure);
        store_query(&routes->store, &request->operation);
        return MHD_YES;
    }
    const uint64_t now_ms = clock_wall_ms();
    routes->metrics.values[METRIC_ENTRIES] = request->entry_count;
    routes->metrics.values[METRIC_BYTES] = request->store_size;
    routes->metrics.values[METRIC_MAX_SIZE] = routes->store.max_size;
    routes->metrics.values[METRIC_UPTIME] = (now_ms - MIN_OF(now_ms, routes->started_ms)) / 1000;
    struct buf text = {0};
    const char *type = "text/html; charset=utf-8";
    if (request->route == ROUTE_STATS) {
        type = "application/json";
        metrics_put_json(&text, &routes->metrics);
    } else if (request->route == ROUTE_METRICS) {
        type = "text/plain; version=0.0.4";
        metrics_put_prometheus(&text, &routes->metrics);
        monitor_put_prometheus(&text, &routes->monitor);
    } else {
        page_put(&text, &routes->metrics, now_ms);
    }
    return respond(request, MHD_HTTP_OK, type, arena_take(&request->arena, &text));
}

static enum MHD_Result report_health(struct http_request *request)
{
    if (request->routes->store.problem[0] != '\0')
        return respond_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the store has a problem\n");
    if (!find_room(request->routes, SMALL_SIZE, SMALL_SIZE))
        return refuse_for_room(request);
    return respond_text(request, MHD_HTTP_OK, "ok\n");
}

struct http_request *routes_begin(struct routes *routes, struct MHD_Connection *connection)
{
    struct http_request *request = MEM_NEW(struct http_request);
    request->routes = routes;
    request->connection = connection;
    routes->request_count++;
    return request;
}

enum MHD_Result routes_continue(struct http_request *request, const char *method, const char *url,
                                struct slice part)
{
    if (request->phase == PHASE_HEADERS)
        return take_headers(request, method, url);
    if (part.size > 0)
        return take_part(request, method, part);
    if (request->route == ROUTE_HEALTH)
        return report_health(request);
    if (request->route != ROUTE_ENTRY)
        return report(request);
    if (text_equal(method, MHD_HTTP_METHOD_PUT))
        return put_entry(request);
    return get_entry(request, text_equal(method, MHD_HTTP_METHOD_GET));
}

size_t routes_transferred(const struct http_request *request)
{
    return request->body.size + request->sent_size;
}

bool routes_waits_for_peer(const struct http_request *request)
{
    return request->buffered_size > 0 && request->phase == PHASE_BODY;
}

void routes_uncount_memory(struct http_request *request)
{
    request->routes->buffered_size -= request->buffered_size;
    request->buffered_size = 0;
}

void routes_end(struct http_request *request)
{
    request->routes->request_count--;
    routes_uncount_memory(request);
    buf_close(&request->body);
    arena_close(&request->arena);
    free(request);
}
