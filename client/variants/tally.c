#include "client/variants/tally.h"

#include "proto/base/clock.h"
#include "proto/base/units.h"

#include <stdio.h>
#include <unistd.h>

enum { REDRAW_US = 50000, BAR_WIDTH = 24, NAMES_SHOWN = 8 };

#define CLEAR_LINE "\r\033[K"

void tally_init(struct tally *tally, bool keeps_trace)
{
    *tally = (struct tally){
        .started_us = clock_now_us(),
        .shows_progress = isatty(STDERR_FILENO),
        .events = keeps_trace ? json_array() : NULL,
    };
}

void tally_close(struct tally *tally)
{
    json_decref(tally->events);
    table_close(&tally->by_text);
    arena_close(&tally->arena);
}

static void draw_progress(struct tally *tally, uint64_t now_us)
{
    static const char full[BAR_WIDTH + 1] = "########################";
    struct arena arena = {0};
    const uint64_t left_ms =
        (now_us - tally->started_us) * (tally->total - tally->done) / tally->done / 1000;
    fprintf(stderr, CLEAR_LINE "[%-*.*s] %zu/%zu, %zu hit%s, %s left", BAR_WIDTH,
            (int)(BAR_WIDTH * tally->done / tally->total), full, tally->done, tally->total,
            tally->cached, text_plural(tally->cached), units_duration(&arena, left_ms));
    tally->drawn_us = now_us;
    arena_close(&arena);
}

void tally_count(struct tally *tally, bool is_cached, bool has_failed)
{
    tally->done++;
    tally->cached += is_cached && !has_failed;
    tally->failed += has_failed;
    const uint64_t now_us = clock_now_us();
    if (tally->shows_progress && now_us - tally->drawn_us >= REDRAW_US)
        draw_progress(tally, now_us);
}

void tally_trace(struct tally *tally, const struct task *task, const char *name)
{
    const struct reply *reply = &task->reply;
    if (tally->events == NULL || reply->started_us < tally->started_us)
        return;
    json_t *event = json_push_object(tally->events);
    const bool has_compiled = !task_was_cached(task);
    json_put_text(event, "name", name);
    json_put_text(event, "cat", reply_origin_name(reply->origin));
    json_put_text(event, "ph", "X");
    json_put_count(event, "ts", reply->started_us - tally->started_us);
    json_put_count(event, "dur", reply->finished_us - reply->started_us);
    json_put_count(event, "pid", (uint64_t)getpid());
    /* Slices on one track must not overlap: a worker has its own, and so has each waiting id. */
    json_put_count(event, "tid",
                   has_compiled && reply->worker_pid != 0 ? reply->worker_pid : task->id + 1);
    json_t *details = json_put_object(event, "args");
    json_put_text(details, "source", task->request.source_name);
    json_put_text(details, "outcome", outcome_name(reply->result.outcome));
}

void tally_remark(struct tally *tally, enum remark_kind kind, struct slice text, const char *name,
                  const char *command)
{
    if (text.size == 0)
        return;
    struct arena *arena = &tally->arena;
    struct remark *remark = table_get(&tally->by_text, text);
    if (remark == NULL) {
        remark = ARENA_NEW(arena, struct remark, 1);
        *remark = (struct remark){kind,
                                  arena_copy(arena, slice_trim(text)),
                                  command != NULL ? arena_text(arena, command) : NULL,
                                  {0}};
        table_put(&tally->by_text, text, remark);
        VEC_PUSH(arena, &tally->remarks, remark);
    }
    VEC_PUSH(arena, &remark->names, arena_text(arena, name));
}

static void put_remark(struct buf *out, const struct remark *remark, const char *noun)
{
    const struct strings *names = &remark->names;
    buf_printf(out, "%.*s\n  in %zu %s%s:", SLICE_FORMAT(remark->text), names->count, noun,
               text_plural(names->count));
    for (size_t i = 0; i < MIN_OF(names->count, (size_t)NAMES_SHOWN); i++)
        buf_printf(out, "%s %s", i > 0 ? "," : "", names->items[i]);
    if (names->count > NAMES_SHOWN)
        buf_printf(out, " and %zu more (--json lists them)", names->count - NAMES_SHOWN);
    buf_putc(out, '\n');
    if (remark->kind == REMARK_ERROR && remark->command != NULL)
        buf_printf(out, "  to repeat: %s\n", remark->command);
}

void tally_print_remarks(struct tally *tally, const char *noun)
{
    struct buf text = {0};
    buf_puts(&text, tally->drawn_us != 0 ? CLEAR_LINE : "");
    tally->drawn_us = 0;
    for (size_t i = 0; i < tally->remarks.count; i++)
        put_remark(&text, tally->remarks.items[i], noun);
    file_write_fd(STDERR_FILENO, buf_slice(&text));
    buf_close(&text);
}

void tally_report(const struct tally *tally, json_t *report)
{
    static const char *const kinds[] = {
        [REMARK_ERROR] = "error", [REMARK_WARNING] = "warning", [REMARK_NOTE] = "note"};
    json_put_count(report, "total", tally->total);
    json_put_count(report, "cached", tally->cached);
    json_put_count(report, "compiled", tally->done - tally->cached - tally->failed);
    json_put_count(report, "failed", tally->failed);
    json_put_count(report, "not_tried", tally->total - tally->done);
    json_put_count(report, "not_validated", tally->not_validated);
    json_put_count(report, "milliseconds", (clock_now_us() - tally->started_us) / 1000);
    json_t *messages = json_put_array(report, "messages");
    for (size_t i = 0; i < tally->remarks.count; i++) {
        const struct remark *remark = tally->remarks.items[i];
        json_t *message = json_push_object(messages);
        json_put_text(message, "kind", kinds[remark->kind]);
        json_put_bytes(message, "text", remark->text);
        json_put_text(message, "command", remark->command);
        json_object_set_new(message, "names", json_from_strings(&remark->names));
    }
}

int tally_write_trace(const struct tally *tally, const char *path)
{
    json_t *trace = json_object();
    json_object_set(trace, "traceEvents", tally->events);
    struct buf text = {0};
    json_write(&text, trace);
    const int error = file_write(path, buf_slice(&text), NULL);
    buf_close(&text);
    json_decref(trace);
    return error;
}
