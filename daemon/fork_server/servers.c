#include "daemon/fork_server/servers.h"

#include "daemon/fork_server/server_process.h"
#include "proto/base/mem.h"
#include "proto/platform/log.h"
#include "proto/platform/process.h"

#include <stdlib.h>

enum {
    MAX_SERVERS = 8,
    BUILD_GAP_MS = 500, /* misses this close together are taken to be part of one running build */
    /*
     * A server is replaced only after it has been idle for this long, so that a build which needs
     * more than MAX_SERVERS does not keep restarting them.
     */
    KEPT_FOR_MS = 10000,
    START_LIMIT_MS = 30000,
};

struct fork_server {
    struct server_process process;
    struct fork_servers *servers;
    struct list link;
    struct hash key;
    struct arena arena;
    struct self_check *self_check;
    /* Each server has its own tables, and so has its own schedule of checks. */
    struct check_schedule schedule;
    const char *program;
    const char *tables;
    uint64_t started_ms;
    uint64_t used_ms;
    uint64_t compiles;
    uint64_t checks;
    size_t open_uses;
    bool is_running;
    bool is_listed;
    /*
     * A compile that needs this server's symbol tables has succeeded. Its #version and target are
     * therefore valid, and cannot be the reason if the server fails.
     */
    bool has_seen_success;
};

void fork_servers_init(struct fork_servers *servers, uv_loop_t *loop, struct stats *stats,
                       struct self_checks *self_checks)
{
    *servers = (struct fork_servers){.loop = loop, .stats = stats, .self_checks = self_checks};
    list_init(&servers->all);
}

static void free_if_unused(struct fork_server *server)
{
    if (server->is_running || server->is_listed || server->open_uses > 0)
        return;
    arena_close(&server->arena);
    free(server);
}

/*
 * Removes the server from the list and kills it. A client that is using the server then runs its
 * compiler without one.
 */
static void withdraw(struct fork_server *server)
{
    if (server->is_listed) {
        list_remove(&server->link);
        server->servers->count--;
        server->is_listed = false;
    }
    if (server->is_running)
        server_process_kill(&server->process);
}

static void end(struct fork_server *server)
{
    withdraw(server);
    free_if_unused(server);
}

static struct self_check *self_check_of(const struct fork_servers *servers,
                                        const struct identity *toolchain)
{
    return self_checks_get(servers->self_checks, SOURCE_FORK_SERVER, toolchain->id);
}

/*
 * Ends every server of the same compiler as `server`. Call this once that compiler's self-check has
 * a `failure`.
 */
static void end_compilers_servers(struct fork_server *server)
{
    const struct self_check *self_check = server->self_check;
    log_printf("%s gets no more fork servers: %s", server->program, self_check->failure);
    LIST_EACH (link, &server->servers->all) {
        struct fork_server *other = CONTAINER_OF(link, struct fork_server, link);
        if (other->self_check == self_check)
            end(other);
    }
}

/* Stops using fork servers for this server's compiler, because they do not work. */
static void refuse(struct fork_server *server, const char *reason)
{
    if (server->self_check->failure != NULL)
        return;
    self_check_retire(server->self_check, reason);
    end_compilers_servers(server);
}

static bool has_failed(const struct fork_server *server)
{
    return !server->is_running && server->process.problem[0] != '\0';
}

/*
 * A server that failed stays in the list, so that an invalid command does not keep starting new
 * servers.
 */
static void on_ended(struct server_process *process)
{
    struct fork_server *server = CONTAINER_OF(process, struct fork_server, process);
    if (process->problem[0] != '\0' && server->has_seen_success)
        refuse(server, process->problem);
    server->is_running = false;
    if (!has_failed(server) || !server->is_listed)
        end(server);
}

static bool is_idle(const struct fork_server *server, uint64_t idle_ms)
{
    return server->open_uses == 0 && uv_now(server->servers->loop) - server->used_ms >= idle_ms;
}

void fork_servers_end_idle(struct fork_servers *servers, uint64_t idle_ms)
{
    LIST_EACH (link, &servers->all) {
        struct fork_server *server = CONTAINER_OF(link, struct fork_server, link);
        if (is_idle(server, idle_ms))
            end(server);
    }
}

static bool make_room(struct fork_servers *servers)
{
    if (servers->count < MAX_SERVERS)
        return true;
    struct fork_server *oldest = CONTAINER_OF(servers->all.previous, struct fork_server, link);
    if (is_idle(oldest, KEPT_FOR_MS))
        end(oldest);
    return servers->count < MAX_SERVERS;
}

static struct fork_server *start(struct fork_servers *servers, const struct identity *toolchain,
                                 const struct request *request, const struct table_command *command)
{
    struct fork_server *server = MEM_NEW(struct fork_server);
    server->process.on_ended = on_ended;
    server->servers = servers;
    server->self_check = self_check_of(servers, toolchain);
    server->schedule = server->self_check->schedule;
    server->program = arena_text(&server->arena, toolchain->name);
    server->tables = arena_text(&server->arena, command->description);
    server->started_ms = uv_now(servers->loop);
    server->is_running =
        server_process_start(&server->process, servers->loop, &request->toolchain, command);
    server->is_listed = true;
    list_prepend(&servers->all, &server->link);
    servers->count++;
    return server;
}

/*
 * Returns the key that a server is found by. The key includes the stamps of the toolchain's files,
 * which tie the server to the exact files that were hashed for the toolchain's identity.
 */
static struct hash key_of(const struct identity *toolchain, const struct table_command *command)
{
    const struct hash parts[] = {identity_stamps(toolchain), hash_of(slice_of(toolchain->id)),
                                 hash_of(slice_of(command->description))};
    return hash_of(SLICE_OVER(parts));
}

static struct fork_server *find(const struct fork_servers *servers, struct hash key)
{
    LIST_EACH (link, &servers->all) {
        struct fork_server *server = CONTAINER_OF(link, struct fork_server, link);
        if (hash_equal(server->key, key))
            return server;
    }
    return NULL;
}

/*
 * Returns the server for the request, or null. A new server is started only while misses overlap or
 * come in quick succession, because starting one costs as much as a plain run.
 */
static struct fork_server *find_or_start(struct fork_servers *servers,
                                         const struct identity *toolchain,
                                         const struct request *request)
{
    struct arena arena = {0};
    const struct table_command command = table_command_for(&arena, request);
    const struct hash key = key_of(toolchain, &command);
    struct fork_server *server = find(servers, key);
    const bool is_building =
        servers->open_uses > 0 || uv_now(servers->loop) < servers->building_until_ms;
    if (server == NULL && is_building && make_room(servers)) {
        server = start(servers, toolchain, request, &command);
        server->key = key;
    }
    arena_close(&arena);
    return server;
}

struct fork_offer fork_servers_offer(struct fork_servers *servers, const struct identity *toolchain,
                                     const struct request *request, struct fork_use *use)
{
    *use = (struct fork_use){0};
    if (!toolchain->can_fork || request->uncached != NULL || request->product == PRODUCT_NONE ||
        request->product == PRODUCT_ASSEMBLED || fork_servers_refusal(servers, toolchain) != NULL)
        return (struct fork_offer){0};
    struct fork_server *server = find_or_start(servers, toolchain, request);
    *use = (struct fork_use){.servers = servers, .server = server};
    servers->open_uses++;
    if (server == NULL)
        return (struct fork_offer){0};
    server->open_uses++;
    list_remove(&server->link);
    list_prepend(&servers->all, &server->link);
    if (!server->is_running)
        return (struct fork_offer){0};
    use->self_check = server->self_check;
    use->is_check = check_schedule_take(&server->schedule);
    return (struct fork_offer){server->process.address, use->is_check, server->checks > 0};
}

static const char *describe_difference(struct fork_server *server, enum fork_outcome outcome)
{
    static const char *const subjects[FORK_OUTCOME_COUNT] = {
        [FORK_OTHER_STATUS] = "exit status",
        [FORK_OTHER_MESSAGES] = "messages",
        [FORK_OTHER_FILES] = "output",
    };
    return arena_printf(&server->arena, "a fork server's %s differed from a plain run's (%s)",
                        subjects[outcome], server->tables);
}

static bool has_never_become_ready(struct fork_server *server)
{
    return server->used_ms - server->started_ms > START_LIMIT_MS &&
           !server_process_is_ready(&server->process);
}

static void take_outcome(struct fork_server *server, enum fork_outcome outcome)
{
    const bool is_gone = !server->is_running && !has_failed(server);
    if (outcome == FORK_SERVED) {
        server->compiles++;
        stats_add(server->servers->stats, STAT_FORKED, 1);
    } else if (outcome == FORK_CONFIRMED) {
        server->checks++;
        check_schedule_pass(&server->schedule);
    } else if (fork_outcome_is_difference(outcome)) {
        self_check_fail(server->self_check, describe_difference(server, outcome));
        end_compilers_servers(server);
    } else if (has_failed(server) && server->has_seen_success) {
        refuse(server, server->process.problem);
    } else if (outcome == FORK_LATE && !is_gone && has_never_become_ready(server)) {
        refuse(server, "its fork server did not become ready");
    } else if (is_gone || (outcome == FORK_LATE && server->checks > 0)) {
        withdraw(server);
    }
}

void fork_use_close(struct fork_use *use, enum fork_outcome outcome, bool has_succeeded)
{
    struct fork_servers *servers = use->servers;
    struct fork_server *server = use->server;
    if (use->is_check && outcome != FORK_CONFIRMED)
        check_schedule_repeat(&server->schedule);
    *use = (struct fork_use){0};
    if (servers == NULL)
        return;
    servers->open_uses--;
    servers->building_until_ms = uv_now(servers->loop) + BUILD_GAP_MS;
    if (server == NULL)
        return;
    server->used_ms = uv_now(servers->loop);
    server->has_seen_success |= has_succeeded;
    take_outcome(server, outcome);
    server->open_uses--;
    free_if_unused(server);
}

const char *fork_servers_refusal(const struct fork_servers *servers,
                                 const struct identity *toolchain)
{
    return toolchain->can_fork ? self_check_of(servers, toolchain)->failure : NULL;
}

void fork_servers_report(const struct fork_servers *servers, json_t *list)
{
    LIST_EACH (link, &servers->all) {
        const struct fork_server *server = CONTAINER_OF(link, struct fork_server, link);
        const uint32_t id = (uint32_t)uv_process_get_pid(&server->process.process);
        if (!server->is_running)
            continue;
        json_t *row = json_push_object(list);
        json_put_count(row, "pid", id);
        json_put_text(row, "toolchain", server->program);
        json_put_text(row, "tables", server->tables);
        json_put_count(row, "compiles", server->compiles);
        json_put_count(row, "checks", server->checks);
        json_put_count(row, "resident_bytes", process_resident_bytes(id));
    }
}

void fork_servers_close(struct fork_servers *servers)
{
    fork_servers_end_idle(servers, 0);
}
