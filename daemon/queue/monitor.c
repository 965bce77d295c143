#include "daemon/queue/monitor.h"

#include "proto/base/mem.h"
#include "proto/platform/log.h"

#include <inttypes.h>

static const char *const helps[TOTAL_COUNT] = {
    [TOTAL_SENT] = "Jobs that clients sent to helpers.",
    [TOTAL_DONE] = "Jobs that came back compiled.",
    [TOTAL_TAKEN_BACK] = "Jobs that clients withdrew, or compiled themselves after all.",
    [TOTAL_CHECKED] = "Results that clients compiled again.",
    [TOTAL_MISMATCHES] = "Results that then differed.",
};

static struct monitor *monitor_of(struct session *session)
{
    return CONTAINER_OF(session, struct monitor, session);
}

static void on_roster(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    roster_take(&monitor_of(session)->roster, reply);
}

static void on_totals(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    monitor_of(session)->totals = totals_from(reply);
}

static void on_time(struct session *session, const redisReply *reply, uint64_t tag)
{
    const uint64_t now_ms = session_take_time(session, reply, tag);
    if (now_ms == 0) {
        session_break(session, NULL);
        return;
    }
    roster_ask(session, now_ms, on_roster);
    totals_ask(session, on_totals);
}

static void on_beat(struct session *session)
{
    if (session->state == SESSION_UP)
        session_ask_time(session, on_time);
}

static void on_down(struct session *session)
{
    roster_close(&monitor_of(session)->roster);
}

static void on_error(struct session *session, const char *cause, bool is_new)
{
    (void)session;
    if (is_new)
        log_printf("the queue: %s", cause);
}

void monitor_init(struct monitor *monitor, uv_loop_t *loop, const struct queue_config *config)
{
    static const struct session_handlers handlers = {on_beat, on_beat, on_down, on_error};
    *monitor = (struct monitor){.login = {config->url, config->token, config->ca_file}};
    session_init(&monitor->session, loop, &monitor->login, &handlers);
    session_set_wanted(&monitor->session, config->url != NULL);
}

void monitor_close(struct monitor *monitor)
{
    session_close(&monitor->session);
    roster_close(&monitor->roster);
}

static void put_heading(struct buf *out, const char *name, const char *type, const char *help)
{
    buf_printf(out, "# HELP shaderd_queue_%s %s\n# TYPE shaderd_queue_%s %s\n", name, help, name,
               type);
}

void monitor_put_prometheus(struct buf *out, const struct monitor *monitor)
{
    if (monitor->login.url == NULL)
        return;
    put_heading(out, "up", "gauge", "Whether the queue's Redis can be reached.");
    buf_printf(out, "shaderd_queue_up %d\n", monitor->session.state == SESSION_UP);
    put_heading(out, "helper_jobs", "gauge", "Compiles at once that a live helper offers.");
    /* The roster's names contain no character that a Prometheus label would have to escape. */
    for (size_t i = 0; i < monitor->roster.members.count; i++) {
        const struct roster_member *member = &monitor->roster.members.items[i];
        buf_printf(
            out, "shaderd_queue_helper_jobs{helper=\"%s\",toolchain=\"%s\",identity=\"%s\"} %zu\n",
            member->helper, member->toolchain_name, member->toolchain, member->slots);
    }
    struct arena arena = {0};
    for (enum total total = TOTAL_SENT; total < TOTAL_COUNT; total++) {
        const char *name = arena_printf(&arena, "%s_total", total_name(total));
        put_heading(out, name, "counter", helps[total]);
        buf_printf(out, "shaderd_queue_%s %" PRIu64 "\n", name, monitor->totals.values[total]);
    }
    arena_close(&arena);
}
