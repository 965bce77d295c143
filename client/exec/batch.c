#include "client/exec/batch.h"

#include "client/exec/failover.h"
#include "client/exec/follow_up.h"
#include "client/exec/passthrough.h"
#include "client/exec/run.h"
#include "client/exec/running_compilers.h"
#include "client/exec/setups.h"
#include "client/exec/validate.h"
#include "proto/platform/clock.h"
#include "proto/platform/log.h"
#include "proto/platform/resources.h"

#include <stdlib.h>

#define CANCELLED "the compile was cancelled"

struct batch {
    struct feed *feed;
    struct request_window window;
    /* A task that the failover has set aside stays TASK_SENT, but has no id in `window`. */
    struct failover failover;
    struct list held; /* the tasks that have not been handed back, in the feed's order */
    size_t held_count;
    /* A finished task is handed back only after all earlier tasks. */
    bool keeps_order;
    bool has_unsent;
    bool is_exhausted; /* the feed has no more tasks */
};

static void end_attempt(struct batch *batch, struct task *task, enum task_state state)
{
    run_cancel(task);
    task->state = state;
    if (request_window_remove(&batch->window, task))
        task_fail(task, OUTCOME_FAULT, CANCELLED);
    batch->has_unsent |= task->state == TASK_UNSENT;
}

static void reroute(struct batch *batch, enum connection_status status, const char *problem)
{
    route_fail(batch->failover.route, status, problem);
    batch->window.wanted_width = 0;
    for (size_t id = 0; id < batch->window.by_id.count; id++) {
        struct task *task = request_window_task(&batch->window, id);
        if (task != NULL && !task->is_offline)
            end_attempt(batch, task, TASK_UNSENT);
    }
}

static void take_fault(struct batch *batch, struct task *task, const char *problem)
{
    if (failover_take_fault(&batch->failover) == FAULT_GIVE_UP_ROUTE) {
        reroute(batch, CONNECTION_HUNG, problem);
        return;
    }
    log_printf("%s", problem);
    end_attempt(batch, task, TASK_SENT);
}

static void switch_route(struct batch *batch)
{
    if (!failover_switch(&batch->failover))
        return;
    LIST_EACH (link, &batch->held) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (task->state == TASK_SENT)
            task->state = TASK_UNSENT;
    }
    batch->window.wanted_width = 0;
    batch->has_unsent = true;
}

static void take_reply(struct batch *batch, struct task *task)
{
    if (follow_up_is_needed(task)) {
        end_attempt(batch, task, TASK_UNSENT);
        follow_up_prepare(task);
        return;
    }
    end_attempt(batch, task, TASK_DONE);
    if (batch->feed->review != NULL)
        batch->feed->review(batch->feed, task);
    batch->has_unsent |= task->state == TASK_UNSENT;
}

static void report_run(struct batch *batch, struct task *task, struct result result)
{
    struct route *route = batch->failover.route;
    task->has_run = true;
    if (route->kind != ROUTE_DIRECT) {
        struct buf frames = {0};
        message_put_ran(&frames, task->id, task->fork_outcome, &result);
        connection_queue(&route->connection, &frames);
        return;
    }
    validate_result(&task->arena, route->setup, &task->request, &result);
    const uint64_t now_us = clock_now_us();
    task->reply = (struct reply){.result = result,
                                 .origin = REPLY_UNCACHED,
                                 .started_us = now_us - result.compile_us,
                                 .finished_us = now_us};
    take_reply(batch, task);
}

static void run_compiler(struct batch *batch, struct task *task, struct fork_offer offer)
{
    const struct route *route = batch->failover.route;
    struct setups *setups = batch->failover.callers_route->setups;
    const struct setup *setup =
        setups != NULL ? &setups_get(setups, task->compiler)->setup : route->setup;
    struct result result;
    if (!running_compilers_start(task, setup, offer, route->problem, &result))
        report_run(batch, task, result);
}

/* Handles one frame from the daemon. Returns what is wrong with the frame, or null. */
static const char *take_frame(struct batch *batch, struct frame frame)
{
    const uint32_t id = message_get_id(frame.payload);
    struct task *task = request_window_task(&batch->window, id);
    if (frame.type == MESSAGE_RETIRING)
        return "the daemon is of another build, and is being replaced";
    if (task != NULL && batch->window.by_id.items[id].is_cancelled) {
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
    struct route *route = batch->failover.route;
    route->losses = route->deaths = 0;
    if (result->outcome == OUTCOME_FAULT && !task->has_run) {
        take_fault(batch, task, result->cause != NULL ? result->cause : "the daemon failed");
        return NULL;
    }
    failover_take_reply(&batch->failover);
    route->awaits_storing |= task->reply.origin != REPLY_HIT;
    batch->window.wanted_width = task->reply.wanted_requests;
    take_reply(batch, task);
    return NULL;
}

static void take_ended_compilers(struct batch *batch)
{
    size_t next_id = 0;
    struct result result;
    for (struct task *task;
         (task = running_compilers_next_ended(&batch->window, &next_id, &result)) != NULL;) {
        /* A fault with a compile time of 0 means that the compiler could not be started. */
        batch->failover.callers_route->lacks_process |=
            result.outcome == OUTCOME_FAULT && result.compile_us == 0;
        if (task->is_offline)
            end_attempt(batch, task, TASK_UNSENT);
        else
            report_run(batch, task, result);
    }
}

static void take_replies(struct batch *batch, bool may_wait)
{
    struct daemon_connection *connection = &batch->failover.route->connection;
    struct other_handles runs;
    const int timeout_ms = running_compilers_watch(&batch->window, &runs);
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
    if (timeout_ms >= 0)
        take_ended_compilers(batch);
}

static void send_task(struct batch *batch, struct task *task)
{
    struct route *route = batch->failover.route;
    route_open(route);
    request_window_add(&batch->window, task);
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

static bool has_room(struct batch *batch)
{
    return request_window_has_room(&batch->window, batch->failover.route->kind);
}

static void send_what_fits(struct batch *batch)
{
    for (struct list *link = batch->held.next; batch->has_unsent && has_room(batch);
         link = link->next) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        if (link == &batch->held)
            batch->has_unsent = false;
        else if (task->state == TASK_UNSENT)
            send_task(batch, task);
    }
    const size_t max_held = request_window_max_held(&batch->window);
    while (!batch->is_exhausted && failover_takes_new_tasks(&batch->failover) && has_room(batch) &&
           batch->held_count < max_held) {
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

struct batch *batch_open(struct route *route, struct feed *feed, size_t width)
{
    struct batch *batch = MEM_NEW(struct batch);
    batch->feed = feed;
    list_init(&batch->held);
    /* A width of 1, as a wrapper has, fits any descriptor limit, so skip the system call. */
    request_window_init(&batch->window, width, width == 1 ? 0 : resources_handle_limit().soft);
    failover_init(&batch->failover, route);
    return batch;
}

static void flush(struct batch *batch)
{
    const enum connection_status status = connection_flush(&batch->failover.route->connection);
    if (status != CONNECTION_SOUND)
        reroute(batch, status, "the daemon cannot be reached");
}

static void advance(struct batch *batch, bool may_wait)
{
    send_what_fits(batch);
    /* Send the requests now, so that the daemon works on them while the feed writes files. */
    flush(batch);
    hand_back(batch);
    if (batch->window.open_count > 0)
        take_replies(batch, may_wait);
    else if (!batch->has_unsent)
        switch_route(batch);
}

void batch_step(struct batch *batch, bool may_wait)
{
    batch->is_exhausted = false;
    advance(batch, may_wait);
    /* The next step may not come for a long time, so finish all that can be done now. */
    flush(batch);
    hand_back(batch);
}

void batch_cancel(struct batch *batch, struct task *task)
{
    if (task->state == TASK_DONE)
        return;
    if (request_window_task(&batch->window, task->id) != task) {
        batch->failover.aside_count -= task->state == TASK_SENT;
        task_fail(task, OUTCOME_FAULT, CANCELLED);
        return;
    }
    batch->window.by_id.items[task->id].is_cancelled = true;
    if (batch->failover.route->kind == ROUTE_DIRECT || task->is_offline) {
        end_attempt(batch, task, TASK_DONE);
        return;
    }
    run_cancel(task);
    struct buf frames = {0};
    message_put_cancel(&frames, task->id);
    connection_queue(&batch->failover.route->connection, &frames);
    flush(batch);
}

void batch_close(struct batch *batch)
{
    if (batch->held_count > 0)
        route_close(batch->failover.callers_route);
    failover_close(&batch->failover);
    LIST_EACH (link, &batch->held) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        run_cancel(task);
        task_fail(task, OUTCOME_FAULT, CANCELLED);
    }
    hand_back(batch);
    route_forget(batch->failover.callers_route);
    request_window_close(&batch->window);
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
    route_forget(batch->failover.callers_route);
    route_forget(&batch->failover.spare);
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
