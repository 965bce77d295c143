#include "daemon/queue/queues.h"

#include "daemon/queue/executor.h"
#include "proto/platform/log.h"

#include <stdlib.h>

enum { MAX_QUEUES = 16 };

static struct queue *queue_of(struct sender *sender)
{
    return CONTAINER_OF(sender, struct queue, sender);
}

static void call_waiters(struct queue *queue)
{
    while (!list_is_empty(&queue->waiters)) {
        struct queues_waiter *waiter =
            CONTAINER_OF(list_shift(&queue->waiters), struct queues_waiter, link);
        waiter->on_ready(waiter);
    }
}

static void on_roster(struct sender *sender)
{
    struct queue *queue = queue_of(sender);
    queue->is_known = sender->is_ready;
    for (size_t i = 0; i < queue->executors.count; i++)
        queue_executor_update(queue->executors.items[i]);
    scheduler_start_jobs(&queue->daemon->scheduler);
    call_waiters(queue);
}

static void on_error(struct sender *sender, const char *cause, bool is_new)
{
    struct queue *queue = queue_of(sender);
    if (is_new)
        log_printf("the queue: %s", cause);
    queue->error_count++;
    stats_add_queue_error(&queue->daemon->stats, cause);
    call_waiters(queue);
}

static const struct sender_handlers handlers = {queue_executor_take_answer, on_roster, on_error};

void queues_init(struct queues *queues, struct services *daemon, uv_loop_t *loop)
{
    *queues = (struct queues){.daemon = daemon, .loop = loop};
    list_init(&queues->all);
}

void queues_close(struct queues *queues)
{
    LIST_EACH (link, &queues->all) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);
        call_waiters(queue);
        sender_close(&queue->sender);
    }
}

void queues_free(struct queues *queues)
{
    LIST_EACH (link, &queues->all) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);
        table_close(&queue->known_by_name);
        sender_free(&queue->sender);
        arena_close(&queue->arena);
        free(queue);
    }
}

static struct queue *add(struct queues *queues, struct slice identity)
{
    if (queues->count >= MAX_QUEUES) {
        log_printf("a client's queue is not used: the limit of %d queues is reached", MAX_QUEUES);
        return NULL;
    }
    struct queue *queue = MEM_NEW(struct queue);
    queue->daemon = queues->daemon;
    queue->identity = arena_copy(&queue->arena, identity);
    const struct queue_config config =
        queue_config_decode(&(struct wire_reader){.rest = queue->identity});
    queue->login = (struct redis_login){config.url, config.token, config.ca_file};
    list_init(&queue->waiters);
    sender_init(&queue->sender, queues->loop, &queue->login, &handlers);
    list_append(&queues->all, &queue->link);
    queues->count++;
    return queue;
}

struct queue *queues_get(struct queues *queues, const struct queue_config *config)
{
    if (config->url == NULL)
        return NULL;
    struct buf identity = {0};
    queue_config_encode(&identity, config);
    struct queue *found = NULL;
    LIST_EACH (link, &queues->all) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);
        if (slice_equal(queue->identity, buf_slice(&identity)))
            found = queue;
    }
    if (found == NULL)
        found = add(queues, buf_slice(&identity));
    buf_close(&identity);
    if (found != NULL)
        sender_wake(&found->sender);
    return found;
}

struct executor *queues_overflow_for(struct queue *queue, const struct job *job)
{
    if (queue == NULL || !queue_can_carry(job->request))
        return NULL;
    sender_wake(&queue->sender);
    return &queue_executor_for(queue, job->toolchain->id)->executor;
}

uint32_t queues_wanted_requests(const struct queue *queue)
{
    size_t sent = 0;
    for (size_t i = 0; queue != NULL && i < queue->executors.count; i++) {
        const struct queue_executor *executor = queue->executors.items[i];
        sent = MAX_OF(sent, executor->window + executor->run_count - executor->sent_count);
    }
    if (sent == 0)
        return 0;
    /* Each local slot needs one job that runs and one job that is kept back for it. */
    return (uint32_t)MIN_OF(sent + 2 * queue->daemon->scheduler.limit, LIMIT_OPEN_REQUESTS);
}

void queues_when_ready(struct queue *queue, struct queues_waiter *waiter)
{
    if (queue != NULL && !queue->is_known && queue->sender.session.state != SESSION_DOWN)
        list_append(&queue->waiters, &waiter->link);
    else
        waiter->on_ready(waiter);
}

static void report_helpers(const struct queue *queue, json_t *helpers)
{
    const struct roster *roster = &queue->sender.roster;
    json_t *toolchains = NULL;
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct roster_member *member = &roster->members.items[i];
        if (i == 0 || !text_equal(member->helper, member[-1].helper)) {
            json_t *helper = json_push_object(helpers);
            json_put_text(helper, "name", member->helper);
            json_put_count(helper, "jobs", member->slots);
            json_put_flag(helper, "believed", queue_believes(queue, member->helper));
            toolchains = json_put_array(helper, "toolchains");
        }
        json_t *toolchain = json_push_object(toolchains);
        json_put_text(toolchain, "name", member->toolchain_name);
        json_put_text(toolchain, "identity", member->toolchain);
    }
}

static void report_queue(const struct queue *queue, json_t *report)
{
    struct arena arena = {0};
    const struct session *session = &queue->sender.session;
    json_put_text(report, "url", settings_redact_url(&arena, queue->login.url));
    json_put_flag(report, "connected", queue->is_known);
    for (enum total total = TOTAL_SENT; total < TOTAL_COUNT; total++)
        json_put_count(report, total_name(total), queue->sender.totals.values[total]);
    size_t pending = 0;
    for (size_t i = 0; i < queue->executors.count; i++)
        pending += queue->executors.items[i]->run_count;
    json_put_count(report, "pending", pending);
    json_put_count(report, "errors", queue->error_count);
    json_put_text(report, "last_error", queue->error_count > 0 ? session->problem : NULL);
    report_helpers(queue, json_put_array(report, "helpers"));
    json_t *distrusted = json_put_array(report, "distrusted");
    for (size_t i = 0; i < queue->known_helpers.count; i++) {
        const struct known_helper *known = queue->known_helpers.items[i];
        if (known->self_check->failure == NULL)
            continue;
        json_t *helper = json_push_object(distrusted);
        json_put_text(helper, "name", known->name);
        json_put_count(helper, "results_revoked", known->self_check->taken_back_count);
    }
    arena_close(&arena);
}

void queues_report(const struct queues *queues, json_t *array)
{
    LIST_EACH (link, &queues->all)
        report_queue(CONTAINER_OF(link, struct queue, link), json_push_object(array));
}
