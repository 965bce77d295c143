#include "client/core/batch.h"

#include "client/core/graph.h"
#include "client/core/passthrough.h"
#include "client/core/run.h"
#include "client/core/validate.h"
#include "proto/base/clock.h"
#include "proto/base/cpus.h"
#include "proto/base/log.h"

enum {
    MAX_HELD = 1024, /* tasks that may wait for a slow one before them */
    MAX_MISSED_INCLUDES = 1000,
    RUN_POLL_MS = 5,
};

struct batch {
    struct route *route;
    struct feed *feed;
    size_t width;
    struct list held; /* in the feed's order */
    size_t held_count;
    struct task *flying[LIMIT_REQUESTS_IN_FLIGHT]; /* by id */
    size_t flying_count;
    bool has_unsent;
    bool is_exhausted; /* the feed has no more */
};

static void land(struct batch *batch, struct task *task, enum task_state state)
{
    run_cancel(task);
    batch->flying[task->id] = NULL;
    batch->flying_count--;
    task->state = state;
    batch->has_unsent |= state == TASK_UNSENT;
}

static void reroute(struct batch *batch, enum link_status status, const char *problem)
{
    route_fail(batch->route, status, problem);
    for (size_t id = 0; id < COUNT_OF(batch->flying); id++) {
        if (batch->flying[id] != NULL && !batch->flying[id]->is_offline)
            land(batch, batch->flying[id], TASK_UNSENT);
    }
}

static void add_missed_include(struct task *task)
{
    const struct result *result = &task->reply.result;
    struct arena *arena = &task->sources->arena;
    struct scan *scan = &graph_source(&task->request, result->wanted_file)->scan;
    size_t i = 0;
    while (i < scan->directives.count &&
           !(scan->directives.items[i].is_angled == result->wanted_is_angled &&
             text_equal(scan->directives.items[i].name, result->cause)))
        i++;
    if (i == scan->directives.count)
        VEC_PUSH(
            arena, &scan->directives,
            (struct directive){arena_text(arena, result->cause), result->wanted_is_angled, true});
    scan->directives.items[i].was_missed = true;
    if (++task->retries > MAX_MISSED_INCLUDES)
        task_fail(task, OUTCOME_LIMIT, "more than the limit of 1000 includes could not be scanned");
    else
        task_load(task, task->sources, task->source);
}

/* The task has a reply, which may only say what to ask next. */
static void settle(struct batch *batch, struct task *task)
{
    const struct result *result = &task->reply.result;
    if (result->outcome == OUTCOME_NEEDS_INCLUDE) {
        land(batch, task, TASK_UNSENT);
        add_missed_include(task);
    } else if (result->outcome == OUTCOME_UNSUPPORTED && task->typed != NULL &&
               task->typed->program != NULL && !task_is_passthrough(task)) {
        land(batch, task, TASK_UNSENT);
        task_pass_through(task, result->cause != NULL ? result->cause : "an option is not known");
    } else {
        land(batch, task, TASK_DONE);
        if (batch->feed->review != NULL)
            batch->feed->review(batch->feed, task);
        batch->has_unsent |= task->state == TASK_UNSENT;
    }
}

static void report_run(struct batch *batch, struct task *task, struct result result)
{
    struct route *route = batch->route;
    task->has_run = true;
    if (route->kind != ROUTE_DIRECT) {
        struct buf frames = {0};
        message_put_ran(&frames, task->id, &result);
        link_queue(&route->link, &frames);
        return;
    }
    validate_result(&task->arena, route->setup, &task->request, &result);
    const uint64_t now_us = clock_now_us();
    task->reply = (struct reply){result, REPLY_UNCACHED, now_us - result.compile_us, now_us, 0};
    settle(batch, task);
}

static void run_compiler(struct batch *batch, struct task *task)
{
    const struct route *route = batch->route;
    if (task->typed_result != NULL) {
        report_run(batch, task, *task->typed_result);
    } else if (task_is_passthrough(task) || route->setup->program != NULL) {
        run_start(task, route->setup);
    } else {
        struct result result = {0};
        result_fail(&result, OUTCOME_FAULT, arena_text(&task->arena, route->problem));
        report_run(batch, task, result);
    }
}

/* Returns what is wrong with the frame, or null. */
static const char *take_frame(struct batch *batch, struct frame frame)
{
    const uint32_t id = message_get_id(frame.payload);
    struct task *task = id < COUNT_OF(batch->flying) ? batch->flying[id] : NULL;
    if (frame.type == MESSAGE_RETIRING)
        return "the daemon is of another build, and is being replaced";
    if (task != NULL && frame.type == MESSAGE_RUN && task->run == NULL) {
        run_compiler(batch, task);
        return NULL;
    }
    if (task == NULL || frame.type != MESSAGE_REPLY ||
        !message_get_reply(arena_copy(&task->arena, frame.payload), &task->arena, &task->reply) ||
        !result_fits(&task->reply.result, &task->request))
        return "the daemon sent a damaged reply";
    const struct result *result = &task->reply.result;
    batch->route->losses = 0;
    if (result->outcome == OUTCOME_FAULT && !task->has_run)
        reroute(batch, LINK_HUNG, result->cause != NULL ? result->cause : "the daemon failed");
    else
        settle(batch, task);
    return NULL;
}

static void poll_run(struct batch *batch, struct task *task)
{
    struct result result;
    if (!run_poll(task, &result))
        return;
    if (task_is_passthrough(task))
        *(task->typed_result = ARENA_NEW(&task->arena, struct result, 1)) = result;
    if (task->is_offline)
        land(batch, task, TASK_UNSENT);
    else
        report_run(batch, task, result);
}

static void wait_for_news(struct batch *batch)
{
    struct link *link = &batch->route->link;
    size_t run_count = 0;
    int fd = -1;
    for (size_t id = 0; id < COUNT_OF(batch->flying); id++) {
        if (batch->flying[id] != NULL && batch->flying[id]->run != NULL) {
            fd = run_fd(batch->flying[id]);
            run_count++;
        }
    }
    const int run_timeout_ms = run_count == 1 && fd >= 0 ? LIMIT_CHECK_INTERVAL_MS : RUN_POLL_MS;
    enum link_status status = link_flush(link);
    if (status == LINK_SOUND)
        status = link_wait(link, fd, run_count > 0 ? run_timeout_ms : -1);

    const char *problem = NULL;
    for (struct frame frame; problem == NULL && link_next(link, &frame);)
        problem = take_frame(batch, frame);
    if (problem != NULL)
        reroute(batch, LINK_LOST, problem);
    else if (status != LINK_SOUND && link->fd >= 0)
        reroute(batch, status, status == LINK_HUNG ? "the daemon has hung" : "the daemon has gone");

    for (size_t id = 0; run_count > 0 && id < COUNT_OF(batch->flying); id++) {
        if (batch->flying[id] != NULL && batch->flying[id]->run != NULL)
            poll_run(batch, batch->flying[id]);
    }
}

static void send_task(struct batch *batch, struct task *task)
{
    struct route *route = batch->route;
    const enum route_kind before = route->kind;
    route_open(route);
    if (route->kind == ROUTE_DIRECT && before != ROUTE_DIRECT)
        batch->width = MIN_OF(batch->width, cpus_available());
    for (task->id = 0; batch->flying[task->id] != NULL;)
        task->id++;
    batch->flying[task->id] = task;
    batch->flying_count++;
    task->state = TASK_SENT;
    task->has_run = false;
    task->is_offline = task_is_passthrough(task) && task->typed_result == NULL &&
                       passthrough_reads_stream(task->typed);
    if (route->kind == ROUTE_DIRECT || task->is_offline)
        run_compiler(batch, task);
    else
        route_send(route, task);
}

static void send_what_fits(struct batch *batch)
{
    for (struct list *link = batch->held.next;
         batch->has_unsent && batch->flying_count < batch->width; link = link->next) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (link == &batch->held)
            batch->has_unsent = false;
        else if (task->state == TASK_UNSENT)
            send_task(batch, task);
    }
    while (!batch->is_exhausted && batch->flying_count < batch->width &&
           batch->held_count < MAX_HELD) {
        struct task *task = batch->feed->next(batch->feed);
        batch->is_exhausted = task == NULL;
        if (task == NULL)
            break;
        list_append(&batch->held, &task->link);
        batch->held_count++;
        if (task->state == TASK_UNSENT)
            send_task(batch, task);
    }
}

static void log_outcome(const struct task *task)
{
    const struct result *result = &task->reply.result;
    log_printf("%s: %s, %s%s%s", task->request.source_name, outcome_name(result->outcome),
               reply_origin_name(task->reply.origin), result->uncached != NULL ? ": " : "",
               result->uncached != NULL ? result->uncached : "");
    if (result->outcome == OUTCOME_SUCCESS && result->cause != NULL)
        log_printf("%s: not validated: %s", task->request.source_name, result->cause);
}

static void hand_back(struct batch *batch)
{
    while (batch->held_count > 0) {
        struct task *task = CONTAINER_OF(batch->held.next, struct task, link);
        if (task->state != TASK_DONE)
            return;
        list_shift(&batch->held);
        batch->held_count--;
        log_outcome(task);
        batch->feed->finish(batch->feed, task);
    }
}

void batch_run(struct route *route, struct feed *feed, size_t width)
{
    struct batch batch = {.route = route, .feed = feed, .width = LIMIT_REQUESTS_IN_FLIGHT};
    list_init(&batch.held);
    if (width > 0)
        batch.width = MIN_OF(width, batch.width);
    if (route->kind == ROUTE_DIRECT)
        batch.width = MIN_OF(batch.width, cpus_available());
    while (!batch.is_exhausted || batch.held_count > 0) {
        send_what_fits(&batch);
        /* The daemon gets on with these while the feed writes files. */
        const enum link_status status = link_flush(&route->link);
        if (status != LINK_SOUND)
            reroute(&batch, status, "the daemon cannot be reached");
        hand_back(&batch);
        if (batch.flying_count > 0)
            wait_for_news(&batch);
    }
    route_forget(route);
}

struct array_feed {
    struct feed feed;
    struct task *rest;
    size_t left;
};

static struct task *next_in_array(struct feed *feed)
{
    struct array_feed *array = CONTAINER_OF(feed, struct array_feed, feed);
    if (array->left == 0)
        return NULL;
    array->left--;
    return array->rest++;
}

static void leave_in_array(struct feed *feed, struct task *task)
{
    (void)feed;
    (void)task;
}

void batch_run_all(struct route *route, struct task *tasks, size_t count)
{
    struct array_feed array = {{next_in_array, NULL, leave_in_array}, tasks, count};
    batch_run(route, &array.feed, 0);
}
