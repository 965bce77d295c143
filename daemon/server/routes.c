#include "daemon/server/routes.h"

#include "cache/maintenance.h"
#include "cache/remote/backend.h"
#include "daemon/server/page.h"
#include "proto/base/clock.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_HELD_SIZE = 320 << 20,
    SMALL_SIZE = 1 << 20,    /* transfers up to this size, which is nearly all of them, */
    RESERVE_SIZE = 32 << 20, /* have this much more, which large ones cannot take */
};

enum page { PAGE_NONE, PAGE_HEALTH, PAGE_ENTRY, PAGE_STATUS, PAGE_STATS, PAGE_METRICS };
enum phase { PHASE_HEADERS, PHASE_BODY, PHASE_IN_STORE, PHASE_STORE_DONE };

struct exchange {
    struct routes *routes;
    struct MHD_Connection *connection;
    enum phase phase;
    enum page page;
    struct sha256 key;
    struct buf body;
    size_t sent_size;
    size_t held_size;
    struct arena arena; /* of the response's body */
    struct store_operation operation;
    bool is_put;
    uint64_t entry_count;
    uint64_t store_size;
};

static void hold(struct exchange *exchange, size_t size)
{
    exchange->held_size += size;
    exchange->routes->held_size += size;
}

/* Whether a transfer of `total` bytes may hold `more` of them. Stalled transfers give way. */
static bool find_room(struct routes *routes, size_t total, size_t more)
{
    const size_t target = (size_t)MAX_HELD_SIZE + (total <= SMALL_SIZE ? RESERVE_SIZE : 0) - more;
    if (routes->held_size > target)
        routes->on_crowded(routes, target);
    return routes->held_size <= target;
}

static enum MHD_Result respond(struct exchange *exchange, unsigned status, const char *type,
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
                                exchange->page == PAGE_ENTRY ? "GET, HEAD, PUT" : "GET, HEAD");
    exchange->sent_size = body.size;
    hold(exchange, body.size);
    const enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond_text(struct exchange *exchange, unsigned status, const char *text)
{
    return respond(exchange, status, "text/plain", slice_of(text));
}

static enum MHD_Result refuse(struct exchange *exchange, enum metric metric, unsigned status,
                              const char *text)
{
    exchange->routes->metrics.values[metric]++;
    return respond_text(exchange, status, text);
}

static enum MHD_Result refuse_for_room(struct exchange *exchange)
{
    return refuse(exchange, METRIC_REFUSED, MHD_HTTP_SERVICE_UNAVAILABLE,
                  "too many transfers are under way\n");
}

static enum page find_page(const char *url, struct sha256 *key)
{
    static const char *const urls[] = {[PAGE_HEALTH] = "/healthz",
                                       [PAGE_STATUS] = "/",
                                       [PAGE_STATS] = "/stats",
                                       [PAGE_METRICS] = "/metrics"};
    const char *digits = text_after(url, "/ac/");
    if (digits != NULL) {
        const bool is_key =
            strlen(digits) == 2 * sizeof *key && strchr(digits, ':') == NULL &&
            OPENSSL_hexstr2buf_ex(key->bytes, sizeof key->bytes, NULL, digits, '\0') == 1;
        return is_key ? PAGE_ENTRY : PAGE_NONE;
    }
    for (size_t page = 0; page < COUNT_OF(urls); page++) {
        if (urls[page] != NULL && text_equal(url, urls[page]))
            return (enum page)page;
    }
    return PAGE_NONE;
}

static const char *header(const struct exchange *exchange, const char *name)
{
    const char *value = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
    return value != NULL ? value : "";
}

/* A browser sends the token as the password, with any user name. */
static enum access authorize(const struct exchange *exchange)
{
    const char *credentials = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    if (strncasecmp(credentials, "Bearer ", strlen("Bearer ")) == 0)
        return tokens_check(&exchange->routes->tokens, credentials + strlen("Bearer "));
    char *password = NULL;
    char *user = MHD_basic_auth_get_username_password(exchange->connection, &password);
    const enum access access = tokens_check(&exchange->routes->tokens, password);
    MHD_free(user);
    MHD_free(password);
    return access;
}

static uint64_t max_entry_size(const struct routes *routes)
{
    return MIN_OF((uint64_t)BACKEND_MAX_ENTRY_SIZE, routes->store.max_size / 2);
}

/* Whatever can be refused is refused here, before its body is read. */
static enum MHD_Result take_headers(struct exchange *exchange, const char *method, const char *url)
{
    const bool is_put = text_equal(method, MHD_HTTP_METHOD_PUT);
    const bool is_read =
        text_equal(method, MHD_HTTP_METHOD_GET) || text_equal(method, MHD_HTTP_METHOD_HEAD);
    const uint64_t length = strtoull(header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
    const enum access access = authorize(exchange);
    exchange->phase = PHASE_BODY;
    exchange->page = find_page(url, &exchange->key);
    if (access == ACCESS_NONE && exchange->page != PAGE_HEALTH)
        return refuse(exchange, METRIC_UNAUTHORIZED, MHD_HTTP_UNAUTHORIZED,
                      "a valid token is needed\n");
    if (exchange->page == PAGE_NONE)
        return respond_text(exchange, MHD_HTTP_NOT_FOUND,
                            "entries are at /ac/ and 64 hexadecimal digits\n");
    if (!is_read && !(is_put && exchange->page == PAGE_ENTRY))
        return respond_text(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
                            "that method is not allowed here\n");
    if (is_put && access != ACCESS_WRITE)
        return refuse(exchange, METRIC_UNAUTHORIZED, MHD_HTTP_FORBIDDEN,
                      "this token can only read\n");
    if (length > max_entry_size(exchange->routes))
        return refuse(exchange, METRIC_REFUSED, MHD_HTTP_CONTENT_TOO_LARGE,
                      "an entry may have 64 MiB, and half of the store's size\n");
    if (is_put && !find_room(exchange->routes, length, length))
        return refuse_for_room(exchange);
    return MHD_YES;
}

/* No response can be sent in the middle of a body, so one that is too long ends the connection. */
static enum MHD_Result take_part(struct exchange *exchange, const char *method, struct slice part)
{
    struct routes *routes = exchange->routes;
    if (!text_equal(method, MHD_HTTP_METHOD_PUT) ||
        exchange->body.size + part.size > max_entry_size(routes) ||
        !find_room(routes, exchange->body.size + part.size, part.size)) {
        routes->metrics.values[METRIC_REFUSED]++;
        return MHD_NO;
    }
    buf_append(&exchange->body, part);
    hold(exchange, part.size);
    return MHD_YES;
}

static void resume(struct store_operation *operation)
{
    struct exchange *exchange = CONTAINER_OF(operation, struct exchange, operation);
    exchange->phase = PHASE_STORE_DONE;
    MHD_resume_connection(exchange->connection);
    exchange->routes->on_resumed(exchange->routes);
}

/* Readies the exchange's operation for the store. Once it is done, the route is called again. */
static void suspend(struct exchange *exchange, void (*run)(struct store_operation *, struct db *))
{
    exchange->phase = PHASE_IN_STORE;
    exchange->operation =
        (struct store_operation){.run = run, .done = resume, .record_size = exchange->body.size};
    MHD_suspend_connection(exchange->connection);
}

static void write_entry(struct store_operation *operation, struct db *db)
{
    struct exchange *exchange = CONTAINER_OF(operation, struct exchange, operation);
    const struct entry entry = {.record = buf_slice(&exchange->body), .is_listed = true};
    exchange->is_put = entries_put(db, SLICE_OVER(exchange->key), &entry, clock_wall_ms());
}

/* The answer waits for the commit, so that an entry that was acknowledged outlives the process. */
static enum MHD_Result put_entry(struct exchange *exchange)
{
    struct routes *routes = exchange->routes;
    if (exchange->body.size == 0)
        return respond_text(exchange, MHD_HTTP_BAD_REQUEST, "an entry cannot be empty\n");
    if (exchange->phase == PHASE_BODY) {
        suspend(exchange, write_entry);
        store_write_now(&routes->store, &exchange->operation);
        return MHD_YES;
    }
    if (!exchange->is_put || !exchange->operation.is_committed)
        return refuse(exchange, METRIC_REFUSED, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "the store cannot be written\n");
    routes->metrics.values[METRIC_UPLOADS]++;
    routes->metrics.values[METRIC_RECEIVED_BYTES] += exchange->body.size;
    return respond_text(exchange, MHD_HTTP_CREATED, "");
}

static enum MHD_Result get_entry(struct exchange *exchange, bool sends_body)
{
    struct routes *routes = exchange->routes;
    struct entry entry;
    const bool is_hit =
        store_get(&routes->store, &exchange->arena, SLICE_OVER(exchange->key), &entry);
    if (is_hit && sends_body && !find_room(routes, entry.record.size, entry.record.size)) {
        arena_close(&exchange->arena);
        return refuse_for_room(exchange);
    }
    if (sends_body)
        metrics_count_lookup(&routes->metrics, is_hit, clock_wall_ms());
    if (!is_hit)
        return respond_text(exchange, MHD_HTTP_NOT_FOUND, "no such entry\n");
    routes->metrics.values[METRIC_SENT_BYTES] += sends_body ? entry.record.size : 0;
    return respond(exchange, MHD_HTTP_OK, "application/octet-stream", entry.record);
}

static void measure(struct store_operation *operation, struct db *db)
{
    struct exchange *exchange = CONTAINER_OF(operation, struct exchange, operation);
    exchange->entry_count = entries_count(db);
    exchange->store_size = maintenance_size(db);
}

static enum MHD_Result report(struct exchange *exchange)
{
    struct routes *routes = exchange->routes;
    if (exchange->phase == PHASE_BODY) {
        suspend(exchange, measure);
        store_query(&routes->store, &exchange->operation);
        return MHD_YES;
    }
    const uint64_t now_ms = clock_wall_ms();
    routes->metrics.values[METRIC_ENTRIES] = exchange->entry_count;
    routes->metrics.values[METRIC_BYTES] = exchange->store_size;
    routes->metrics.values[METRIC_MAX_SIZE] = routes->store.max_size;
    routes->metrics.values[METRIC_UPTIME] = (now_ms - MIN_OF(now_ms, routes->started_ms)) / 1000;
    struct buf text = {0};
    const char *type = "text/html; charset=utf-8";
    if (exchange->page == PAGE_STATS) {
        type = "application/json";
        metrics_put_json(&text, &routes->metrics);
    } else if (exchange->page == PAGE_METRICS) {
        type = "text/plain; version=0.0.4";
        metrics_put_prometheus(&text, &routes->metrics);
    } else {
        page_put(&text, &routes->metrics, now_ms);
    }
    return respond(exchange, MHD_HTTP_OK, type, arena_take(&exchange->arena, &text));
}

static enum MHD_Result report_health(struct exchange *exchange)
{
    if (exchange->routes->store.problem[0] != '\0')
        return respond_text(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "the store has a problem\n");
    if (!find_room(exchange->routes, SMALL_SIZE, SMALL_SIZE))
        return refuse_for_room(exchange);
    return respond_text(exchange, MHD_HTTP_OK, "ok\n");
}

struct exchange *routes_begin(struct routes *routes, struct MHD_Connection *connection)
{
    struct exchange *exchange = MEM_NEW(struct exchange);
    exchange->routes = routes;
    exchange->connection = connection;
    routes->request_count++;
    return exchange;
}

enum MHD_Result routes_continue(struct exchange *exchange, const char *method, const char *url,
                                struct slice part)
{
    if (exchange->phase == PHASE_HEADERS)
        return take_headers(exchange, method, url);
    if (part.size > 0)
        return take_part(exchange, method, part);
    if (exchange->page == PAGE_HEALTH)
        return report_health(exchange);
    if (exchange->page != PAGE_ENTRY)
        return report(exchange);
    if (text_equal(method, MHD_HTTP_METHOD_PUT))
        return put_entry(exchange);
    return get_entry(exchange, text_equal(method, MHD_HTTP_METHOD_GET));
}

size_t routes_transferred(const struct exchange *exchange)
{
    return exchange->body.size + exchange->sent_size;
}

bool routes_awaits_caller(const struct exchange *exchange)
{
    return exchange->held_size > 0 && exchange->phase == PHASE_BODY;
}

void routes_release(struct exchange *exchange)
{
    exchange->routes->held_size -= exchange->held_size;
    exchange->held_size = 0;
}

void routes_end(struct exchange *exchange)
{
    exchange->routes->request_count--;
    routes_release(exchange);
    buf_close(&exchange->body);
    arena_close(&exchange->arena);
    free(exchange);
}
