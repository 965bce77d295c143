#include "client/sets/progress.h"

#include "proto/base/units.h"
#include "proto/platform/clock.h"
#include "proto/platform/self.h"

#include <stdio.h>

enum { REDRAW_US = 50000, BAR_WIDTH = 24, NAMES_SHOWN = 8 };

#define CLEAR_LINE "\r\033[K"

void progress_init(struct progress *progress, bool keeps_trace)
{
    *progress = (struct progress){
        .started_us = clock_now_us(),
        .shows_progress = handle_is_terminal(handle_stderr()),
        .events = keeps_trace ? json_array() : NULL,
    };
}

void progress_close(struct progress *progress)
{
    json_decref(progress->events);
    table_close(&progress->by_text);
    table_close(&progress->modules);
    arena_close(&progress->arena);
}

static void draw_progress(struct progress *progress, uint64_t now_us)
{
    static const char full[BAR_WIDTH + 1] = "########################";
    struct arena arena = {0};
    const uint64_t left_ms = (now_us - progress->started_us) * (progress->total - progress->done) /
                             progress->done / 1000;
    fprintf(stderr, CLEAR_LINE "[%-*.*s] %zu/%zu, %zu hit%s, %s left", BAR_WIDTH,
            (int)(BAR_WIDTH * progress->done / progress->total), full, progress->done,
            progress->total, progress->cached, text_plural(progress->cached),
            units_duration(&arena, left_ms));
    progress->drawn_us = now_us;
    arena_close(&arena);
}

void progress_count(struct progress *progress, bool is_cached, bool has_failed)
{
    progress->done++;
    progress->cached += is_cached && !has_failed;
    progress->failed += has_failed;
    const uint64_t now_us = clock_now_us();
    if (progress->shows_progress && now_us - progress->drawn_us >= REDRAW_US)
        draw_progress(progress, now_us);
}

void progress_add_module(struct progress *progress, struct hash module)
{
    table_add(&progress->modules, SLICE_OVER(module));
}

void progress_trace(struct progress *progress, const struct task *task, const char *name)
{
    const struct reply *reply = &task->reply;
    if (progress->events == NULL || reply->started_us < progress->started_us)
        return;
    json_t *event = json_push_object(progress->events);
    const bool has_compiled = !task_was_cached(task);
    json_put_text(event, "name", name);
    json_put_text(event, "cat", reply_origin_name(reply->origin));
    json_put_text(event, "ph", "X");
    json_put_count(event, "ts", reply->started_us - progress->started_us);
    json_put_count(event, "dur", reply->finished_us - reply->started_us);
    json_put_count(event, "pid", self_id());
    /*
     * Events on one track must not overlap. A compile in a worker goes on that worker's track, and
     * any other task on a track for its id.
     */
    json_put_count(event, "tid",
                   has_compiled && reply->worker_pid != 0 ? reply->worker_pid : task->id + 1);
    json_t *details = json_put_object(event, "args");
    json_put_text(details, "source", task->request.source_name);
    json_put_text(details, "outcome", outcome_name(reply->result.outcome));
}

void progress_add_message(struct progress *progress, const struct diagnostic *message,
                          const char *name)
{
    if (message->text.size == 0)
        return;
    struct arena *arena = &progress->arena;
    struct diagnostic *diagnostic = table_get(&progress->by_text, message->text);
    if (diagnostic == NULL) {
        diagnostic = ARENA_NEW(arena, struct diagnostic, 1);
        *diagnostic = (struct diagnostic){
            .kind = message->kind,
            .text = arena_copy(arena, slice_trim(message->text)),
            .command = message->command != NULL ? arena_text(arena, message->command) : NULL,
            .source = message->source != NULL ? arena_text(arena, message->source) : NULL,
        };
        table_put(&progress->by_text, message->text, diagnostic);
        VEC_PUSH(arena, &progress->diagnostics, diagnostic);
    }
    if (name != NULL)
        VEC_PUSH(arena, &diagnostic->names, arena_text(arena, name));
}

void progress_add_diagnostic(struct progress *progress, enum diagnostic_kind kind,
                             struct slice text, const char *name, const char *command)
{
    progress_add_message(
        progress, &(struct diagnostic){.kind = kind, .text = text, .command = command}, name);
}

static void put_diagnostic(struct buf *out, const struct diagnostic *diagnostic, const char *noun)
{
    const struct strings *names = &diagnostic->names;
    buf_printf(out, "%.*s\n", SLICE_FORMAT(diagnostic->text));
    if (names->count == 0)
        return;
    buf_printf(out, "  in %zu %s%s:", names->count, noun, text_plural(names->count));
    for (size_t i = 0; i < MIN_OF(names->count, (size_t)NAMES_SHOWN); i++)
        buf_printf(out, "%s %s", i > 0 ? "," : "", names->items[i]);
    if (names->count > NAMES_SHOWN)
        buf_printf(out, " and %zu more (--json lists them)", names->count - NAMES_SHOWN);
    buf_putc(out, '\n');
    if (diagnostic->kind == DIAGNOSTIC_ERROR && diagnostic->command != NULL)
        buf_printf(out, "  to repeat: %s\n", diagnostic->command);
}

void progress_print_diagnostics(struct progress *progress, const char *noun)
{
    struct buf text = {0};
    buf_puts(&text, progress->drawn_us != 0 ? CLEAR_LINE : "");
    progress->drawn_us = 0;
    for (size_t i = 0; i < progress->diagnostics.count; i++)
        put_diagnostic(&text, progress->diagnostics.items[i], noun);
    handle_write(handle_stderr(), buf_slice(&text));
    buf_close(&text);
}

void progress_report(const struct progress *progress, json_t *report)
{
    json_put_count(report, "total", progress->total);
    json_put_count(report, "cached", progress->cached);
    json_put_count(report, "compiled", progress->done - progress->cached - progress->failed);
    json_put_count(report, "failed", progress->failed);
    json_put_count(report, "not_tried", progress->total - progress->done);
    json_put_count(report, "not_validated", progress->not_validated);
    json_put_count(report, "distinct_modules", progress->modules.count);
    json_put_count(report, "milliseconds", (clock_now_us() - progress->started_us) / 1000);
}

static void put_location(json_t *object, const struct location *location)
{
    json_put_text(object, "file", location->file);
    json_object_set_new(object, "line",
                        location->line > 0 ? json_integer(location->line) : json_null());
    json_object_set_new(object, "column",
                        location->column > 0 ? json_integer(location->column) : json_null());
    json_put_text(object, "severity", diagnostic_kind_name(location->kind));
}

static void put_message(json_t *message, const struct diagnostic *diagnostic)
{
    struct arena arena = {0};
    const struct locations locations = locations_find(&arena, diagnostic->text, diagnostic->kind);
    struct location first = locations_first_of(&locations, diagnostic->kind);
    if (first.file == NULL)
        first.file = diagnostic->source;
    json_put_text(message, "kind", diagnostic_kind_name(diagnostic->kind));
    json_put_bytes(message, "text", diagnostic->text);
    put_location(message, &first);
    json_put_text(message, "command", diagnostic->command);
    json_object_set_new(message, "names", json_from_strings(&diagnostic->names));
    json_t *list = json_put_array(message, "locations");
    for (size_t i = 0; i < locations.count; i++) {
        json_t *entry = json_push_object(list);
        put_location(entry, &locations.items[i]);
        json_put_bytes(entry, "text", locations.items[i].text);
    }
    arena_close(&arena);
}

void progress_report_messages(const struct progress *progress, const char *error, json_t *report)
{
    json_t *messages = json_put_array(report, "messages");
    for (size_t i = 0; i < progress->diagnostics.count; i++)
        put_message(json_push_object(messages), progress->diagnostics.items[i]);
    if (error != NULL)
        put_message(json_push_object(messages),
                    &(struct diagnostic){.kind = DIAGNOSTIC_ERROR, .text = slice_of(error)});
}

int progress_write_trace(const struct progress *progress, const char *path)
{
    json_t *trace = json_object();
    json_object_set(trace, "traceEvents", progress->events);
    struct buf text = {0};
    json_write(&text, trace);
    const int error = file_write(path, buf_slice(&text), NULL);
    buf_close(&text);
    json_decref(trace);
    return error;
}
