#include "client/exec/batch.h"

#include "client/exec/passthrough.h"
#include "client/exec/run.h"
#include "client/exec/validate.h"
#include "client/includes/graph.h"
#include "proto/platform/clock.h"
#include "proto/platform/log.h"
#include "proto/platform/process.h"
#include "proto/platform/resources.h"

#include <stdlib.h>

#define CANCELLED "the compile was cancelled"

enum {
    USUAL_WIDTH = 64,
    HELD_PER_WIDTH = 16, /* tasks that may wait for a slow one before them */
    MAX_MISSED_INCLUDES = 1000,
    RUN_POLL_MS = 5,
    MAX_FAULTS_IN_A_ROW = 3, /* at which the daemon is at fault, and not the request */
    RUN_DESCRIPTORS = 6,     /* for each compiler that the client runs */
    OTHER_DESCRIPTORS = 8,
};

/* What one request id stands for. */
struct open_request {
    struct task *task; /* null if the id is free */
    bool is_cancelled; /* such an id is in use until the daemon has replied */
};

struct batch {
    struct route *route; /* in use: the caller's, or the spare one */
    struct route *callers_route;
    struct route spare; /* for the tasks that the shared daemon has failed */
    size_t aside_count; /* those tasks stay TASK_SENT until the others have their replies */
    unsigned faults_in_a_row;
    struct feed *feed;
    size_t max_width;     /* unless the daemon asks for more */
    size_t callers_width; /* which nothing passes; 0 for no cap */
    size_t width;
    struct list held; /* in the feed's order */
    size_t held_count;
    VEC(struct open_request) sent; /* by id */
    struct arena arena;
    size_t sent_count;
    bool keeps_order; /* a task that is done waits for those before it */
    bool has_unsent;
    bool is_exhausted; /* the feed has no more */
};

static struct task *task_with_id(const struct batch *batch, size_t id)
{
    return id < batch->sent.count ? batch->sent.items[id].task : NULL;
}

static void end_attempt(struct batch *batch, struct task *task, enum task_state state)
{
    run_cancel(task);
    batch->sent.items[task->id].task = NULL;
    batch->sent_count--;
    task->state = state;
    if (batch->sent.items[task->id].is_cancelled)
        task_fail(task, OUTCOME_FAULT, CANCELLED);
    batch->sent.items[task->id].is_cancelled = false;
    batch->has_unsent |= task->state == TASK_UNSENT;
}

static void reroute(struct batch *batch, enum connection_status status, const char *problem)
{
    route_fail(batch->route, status, problem);
    for (size_t id = 0; id < batch->sent.count; id++) {
        struct task *task = task_with_id(batch, id);
        if (task != NULL && !task->is_offline)
            end_attempt(batch, task, TASK_UNSENT);
    }
}

/* The daemon could not serve the task. The others stay with it, so that they are cached. */
static void take_fault(struct batch *batch, struct task *task, const char *problem)
{
    if (batch->route->kind != ROUTE_SHARED || ++batch->faults_in_a_row >= MAX_FAULTS_IN_A_ROW) {
        reroute(batch, CONNECTION_HUNG, problem);
        return;
    }
    log_printf("%s", problem);
    end_attempt(batch, task, TASK_SENT);
    batch->aside_count++;
}

static void use_route(struct batch *batch, struct route *route)
{
    batch->route = route;
    batch->width = batch->max_width;
    if (route->kind == ROUTE_DIRECT)
        batch->width = MIN_OF(batch->width, cpus_available());
}

/* While no task awaits a reply, turns to the tasks that were set aside, or back from them. */
static void switch_route(struct batch *batch)
{
    if (batch->aside_count == 0) {
        if (batch->route == &batch->spare)
            use_route(batch, batch->callers_route);
        return;
    }
    LIST_EACH (link, &batch->held) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (task->state == TASK_SENT)
            task->state = TASK_UNSENT;
    }
    batch->aside_count = 0;
    batch->has_unsent = true;
    if (batch->route->kind == ROUTE_SHARED)
        use_route(batch, &batch->spare);
}

static bool can_pass_through(const struct task *task)
{
    return task->typed != NULL && task->typed->program != NULL && !task_is_passthrough(task);
}

/* Returns false if the include is one that only the real compiler should read. */
static bool add_missed_directive(struct task *task)
{
    const struct result *result = &task->reply.result;
    struct arena *arena = &task->sources->arena;
    struct scan *scan = &graph_source(&task->request, result->wanted_file)->scan;
    size_t i = 0;
    while (i < scan->directives.count &&
           !(scan->directives.items[i].is_angled == result->wanted_is_angled &&
             text_equal(scan->directives.items[i].name, result->cause)))
        i++;
    /* The scan saw it, and left it unread. What a compiler makes of a pipe is its own affair. */
    if (i < scan->directives.count && !scan->directives.items[i].was_missed &&
        can_pass_through(task))
        return false;
    if (i == scan->directives.count)
        VEC_PUSH(arena, &scan->directives,
                 (struct directive){.name = arena_text(arena, result->cause),
                                    .is_angled = result->wanted_is_angled});
    scan->directives.items[i].was_missed = true;
    return true;
}

static void add_missed_include(struct task *task)
{
    if (dialect_rules(task->request.dialect)->lists_candidates) {
        VEC_PUSH(&task->arena, &task->missed_paths, task->reply.result.cause);
    } else if (!add_missed_directive(task)) {
        task_pass_through(task, "an include is not a regular file");
        return;
    }
    if (++task->retries > MAX_MISSED_INCLUDES)
        task_fail(task, OUTCOME_LIMIT, "more than the limit of 1000 includes could not be scanned");
    else
        task_load(task, task->sources, task->source);
}

/* The task has a reply, which may only say what to ask next. */
static void take_reply(struct batch *batch, struct task *task)
{
    const struct result *result = &task->reply.result;
    if (result->outcome == OUTCOME_NEEDS_INCLUDE) {
        end_attempt(batch, task, TASK_UNSENT);
        add_missed_include(task);
    } else if (result->outcome == OUTCOME_UNSUPPORTED && can_pass_through(task)) {
        end_attempt(batch, task, TASK_UNSENT);
        task_pass_through(task, result->cause != NULL ? result->cause : "an option is not known");
    } else {
        end_attempt(batch, task, TASK_DONE);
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
        message_put_ran(&frames, task->id, task->fork_outcome, &result);
        connection_queue(&route->connection, &frames);
        return;
    }
    validate_result(&task->arena, route->setup, &task->request, &result);
    const uint64_t now_us = clock_now_us();
    task->reply = (struct reply){result, REPLY_UNCACHED, now_us - result.compile_us, now_us, 0, 0};
    take_reply(batch, task);
}

static void run_compiler(struct batch *batch, struct task *task, struct fork_offer offer)
{
    const struct route *route = batch->route;
    struct setups *setups = batch->callers_route->setups;
    const struct setup *setup =
        setups != NULL ? &setups_get(setups, task->compiler)->setup : route->setup;
    if (task->typed_result != NULL) {
        report_run(batch, task, *task->typed_result);
    } else if (task_is_passthrough(task) || setup->program != NULL) {
        run_start(task, setup, offer);
    } else {
        struct result result = {0};
        result_fail(&result, OUTCOME_FAULT, arena_text(&task->arena, route->problem));
        report_run(batch, task, result);
    }
}

/* A daemon whose misses go to a queue can use more requests at once than its own cores need. */
static void take_wanted_width(struct batch *batch, size_t wanted)
{
    if (batch->callers_width > 0)
        wanted = MIN_OF(wanted, batch->callers_width);
    batch->width = MAX_OF(batch->max_width, wanted);
}

/* Returns what is wrong with the frame, or null. */
static const char *take_frame(struct batch *batch, struct frame frame)
{
    const uint32_t id = message_get_id(frame.payload);
    struct task *task = task_with_id(batch, id);
    if (frame.type == MESSAGE_RETIRING)
        return "the daemon is of another build, and is being replaced";
    if (task != NULL && batch->sent.items[id].is_cancelled) {
        if (frame.type == MESSAGE_REPLY)
            end_attempt(batch, task, TASK_DONE);
        return NULL;
    }
    struct fork_offer offer;
    if (task != NULL && frame.type == MESSAGE_RUN && task->run == NULL &&
        message_get_run(arena_copy(&task->arena, frame.payload), &offer)) {
        run_compiler(batch, task, offer);
        return NULL;
    }
    if (task == NULL || frame.type != MESSAGE_REPLY ||
        !message_get_reply(arena_copy(&task->arena, frame.payload), &task->arena, &task->reply) ||
        !result_fits(&task->reply.result, &task->request))
        return "the daemon sent a damaged reply";
    const struct result *result = &task->reply.result;
    struct route *route = batch->route;
    route->losses = route->deaths = 0;
    if (result->outcome == OUTCOME_FAULT && !task->has_run) {
        take_fault(batch, task, result->cause != NULL ? result->cause : "the daemon failed");
        return NULL;
    }
    if (route->kind == ROUTE_SHARED)
        batch->faults_in_a_row = 0;
    route->awaits_storing |= task->reply.origin != REPLY_HIT;
    take_wanted_width(batch, task->reply.wanted_requests);
    take_reply(batch, task);
    return NULL;
}

static void poll_run(struct batch *batch, struct task *task)
{
    struct result result;
    if (!run_poll(task, &result))
        return;
    /* Only a compiler that never started has taken no time. */
    batch->callers_route->lacks_process |=
        result.outcome == OUTCOME_FAULT && result.compile_us == 0;
    if (task_is_passthrough(task))
        *(task->typed_result = ARENA_NEW(&task->arena, struct result, 1)) = result;
    if (task->is_offline)
        end_attempt(batch, task, TASK_UNSENT);
    else
        report_run(batch, task, result);
}

static void take_replies(struct batch *batch, bool may_wait)
{
    struct daemon_connection *connection = &batch->route->connection;
    size_t run_count = 0;
    struct other_handles runs;
    runs.count = 0;
    for (size_t id = 0; id < batch->sent.count; id++) {
        struct task *task = task_with_id(batch, id);
        if (task == NULL || task->run == NULL)
            continue;
        const struct handle handle = run_handle(task);
        if (handle_is_open(handle) && runs.count < COUNT_OF(runs.items))
            runs.items[runs.count++] = handle;
        run_count++;
    }
    const int run_timeout_ms = runs.count == run_count ? LIMIT_CHECK_INTERVAL_MS : RUN_POLL_MS;
    const int timeout_ms = run_count > 0 ? run_timeout_ms : -1;
    enum connection_status status = connection_flush(connection);
    if (status == CONNECTION_SOUND)
        status = connection_wait(connection, &runs, may_wait ? timeout_ms : 0);

    const char *problem = NULL;
    for (struct frame frame; problem == NULL && connection_next(connection, &frame);)
        problem = take_frame(batch, frame);
    if (problem != NULL)
        reroute(batch, CONNECTION_LOST, problem);
    else if (status != CONNECTION_SOUND && handle_is_open(connection->stream.handle))
        reroute(batch, status,
                status == CONNECTION_HUNG ? "the daemon has hung" : "the daemon has gone");

    for (size_t id = 0; run_count > 0 && id < batch->sent.count; id++) {
        struct task *task = task_with_id(batch, id);
        if (task != NULL && task->run != NULL)
            poll_run(batch, task);
    }
}

static void send_task(struct batch *batch, struct task *task)
{
    struct route *route = batch->route;
    const enum route_kind before = route->kind;
    route_open(route);
    if (route->kind == ROUTE_DIRECT && before != ROUTE_DIRECT)
        use_route(batch, route);
    for (task->id = 0; task_with_id(batch, task->id) != NULL;)
        task->id++;
    if (task->id == batch->sent.count)
        VEC_PUSH(&batch->arena, &batch->sent, (struct open_request){0});
    batch->sent.items[task->id].task = task;
    batch->sent_count++;
    task->state = TASK_SENT;
    task->has_run = false;
    task->fork_outcome = FORK_UNUSED;
    task->is_offline = task_is_passthrough(task) && task->typed_result == NULL &&
                       passthrough_reads_stream(task->typed);
    if (route->kind == ROUTE_DIRECT || task->is_offline)
        run_compiler(batch, task, (struct fork_offer){0});
    else
        route_send(route, task);
}

static void send_what_fits(struct batch *batch)
{
    for (struct list *link = batch->held.next;
         batch->has_unsent && batch->sent_count < batch->width; link = link->next) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (link == &batch->held)
            batch->has_unsent = false;
        else if (task->state == TASK_UNSENT)
            send_task(batch, task);
    }
    const size_t max_held = HELD_PER_WIDTH * MAX_OF(batch->width, (size_t)USUAL_WIDTH);
    while (!batch->is_exhausted && batch->route != &batch->spare &&
           batch->sent_count < batch->width && batch->held_count < max_held) {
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
    LIST_EACH (link, &batch->held) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (task->state != TASK_DONE && batch->keeps_order)
            return;
        if (task->state != TASK_DONE)
            continue;
        list_remove(link);
        batch->held_count--;
        log_outcome(task);
        batch->feed->finish(batch->feed, task);
    }
}

/* A client that runs the compilers itself must have descriptors for all of them. */
static size_t max_width_for(size_t wanted)
{
    if (wanted == 1)
        return 1;
    const uint64_t limit = resources_handle_limit().soft;
    const uint64_t runs = (MAX_OF(limit, OTHER_DESCRIPTORS) - OTHER_DESCRIPTORS) / RUN_DESCRIPTORS;
    const size_t width = (size_t)MIN_OF(MAX_OF(runs, 1), USUAL_WIDTH);
    return wanted > 0 ? MIN_OF(wanted, width) : width;
}

struct batch *batch_open(struct route *route, struct feed *feed, size_t width)
{
    struct batch *batch = MEM_NEW(struct batch);
    *batch = (struct batch){.callers_route = route,
                            .feed = feed,
                            .max_width = max_width_for(width),
                            .callers_width = width};
    list_init(&batch->held);
    route_init(&batch->spare, route->setup);
    batch->spare.kind = ROUTE_PRIVATE;
    use_route(batch, route);
    return batch;
}

static void flush(struct batch *batch)
{
    const enum connection_status status = connection_flush(&batch->route->connection);
    if (status != CONNECTION_SOUND)
        reroute(batch, status, "the daemon cannot be reached");
}

static void advance(struct batch *batch, bool may_wait)
{
    send_what_fits(batch);
    /* The daemon gets on with these while the feed writes files. */
    flush(batch);
    hand_back(batch);
    if (batch->sent_count > 0)
        take_replies(batch, may_wait);
    else if (!batch->has_unsent)
        switch_route(batch);
}

void batch_step(struct batch *batch, bool may_wait)
{
    batch->is_exhausted = false;
    advance(batch, may_wait);
    /* The next step may be long in coming, so nothing is left for it that can be done now. */
    flush(batch);
    hand_back(batch);
}

void batch_cancel(struct batch *batch, struct task *task)
{
    if (task->state == TASK_DONE)
        return;
    if (task_with_id(batch, task->id) != task) {
        batch->aside_count -= task->state == TASK_SENT;
        task_fail(task, OUTCOME_FAULT, CANCELLED);
        return;
    }
    batch->sent.items[task->id].is_cancelled = true;
    if (batch->route->kind == ROUTE_DIRECT || task->is_offline) {
        end_attempt(batch, task, TASK_DONE);
        return;
    }
    run_cancel(task);
    struct buf frames = {0};
    message_put_cancel(&frames, task->id);
    connection_queue(&batch->route->connection, &frames);
    flush(batch);
}

void batch_close(struct batch *batch)
{
    if (batch->held_count > 0)
        route_close(batch->callers_route);
    route_close(&batch->spare);
    LIST_EACH (link, &batch->held) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        run_cancel(task);
        task_fail(task, OUTCOME_FAULT, CANCELLED);
    }
    hand_back(batch);
    route_forget(batch->callers_route);
    arena_close(&batch->arena);
    free(batch);
}

void batch_run(struct route *route, struct feed *feed, size_t width)
{
    struct batch *batch = batch_open(route, feed, width);
    batch->keeps_order = true;
    while (!batch->is_exhausted || batch->held_count > 0)
        advance(batch, true);
    route_commit(route);
    batch_close(batch);
}

void batch_forget_files(struct batch *batch)
{
    route_forget(batch->callers_route);
    route_forget(&batch->spare);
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
    struct array_feed array = {{.next = next_in_array, .finish = leave_in_array}, tasks, count};
    batch_run(route, &array.feed, count);
}
