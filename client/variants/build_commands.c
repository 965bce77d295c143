#include "client/compilers/invocation.h"
#include "client/core/batch.h"
#include "client/variants/build.h"
#include "proto/base/shell.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 1 << 30 };

struct line {
    size_t number;
    struct strings arguments;
};

/* A line that is under way. */
struct call {
    struct invocation invocation;
    const struct line *line;
    struct list link;
    size_t fed; /* of its tasks */
    size_t finished;
};

struct script {
    struct feed feed;
    struct build *build;
    VEC(struct line) lines;
    size_t next;
    struct list calls; /* in their order */
};

static bool is_stopped(const struct script *script)
{
    return script->build->tally.failed > 0 && !script->build->options->keeps_going;
}

static void conclude(struct script *script, struct call *call)
{
    struct tally *tally = &script->build->tally;
    struct invocation *invocation = &call->invocation;
    const char *name = arena_printf(&invocation->arena, "%s:%zu", script->build->options->input,
                                    call->line->number);
    bool is_cached = invocation->task_count > 0;
    for (size_t i = 0; i < invocation->task_count; i++) {
        const struct task *task = &invocation->tasks[i];
        is_cached &= task_was_cached(task);
        script->build->has_used_stdout |=
            task->request.output_name == NULL || text_equal(task->request.output_name, "-");
        tally_trace(tally, task,
                    task->request.output_name != NULL ? task->request.output_name : name);
    }
    struct buf errors = {0};
    const bool has_failed = invocation_emit(invocation, &errors) != EXIT_SUCCESS;
    if (has_failed && errors.size == 0)
        buf_puts(&errors, "shaderd: the compiler failed");
    tally_remark(tally, has_failed ? REMARK_ERROR : REMARK_WARNING, buf_slice(&errors), name,
                 invocation->command);
    tally_count(tally, is_cached, has_failed);
    buf_close(&errors);
}

static void conclude_finished(struct script *script)
{
    while (!list_is_empty(&script->calls)) {
        struct call *call = CONTAINER_OF(script->calls.next, struct call, link);
        if (call->finished < call->invocation.task_count)
            return;
        list_shift(&script->calls);
        conclude(script, call);
        invocation_close(&call->invocation);
        free(call);
    }
}

static struct task *next_task(struct feed *feed)
{
    struct script *script = CONTAINER_OF(feed, struct script, feed);
    for (;;) {
        struct call *last = CONTAINER_OF(script->calls.previous, struct call, link);
        if (!list_is_empty(&script->calls) && last->fed < last->invocation.task_count)
            return &last->invocation.tasks[last->fed++];
        if (script->next == script->lines.count || is_stopped(script))
            return NULL;
        struct call *call = MEM_NEW(struct call);
        call->line = &script->lines.items[script->next++];
        invocation_init(&call->invocation, script->build->route->setup, &script->build->sources,
                        &call->line->arguments);
        list_append(&script->calls, &call->link);
        conclude_finished(script);
    }
}

static void finish_task(struct feed *feed, struct task *task)
{
    (void)task;
    struct script *script = CONTAINER_OF(feed, struct script, feed);
    CONTAINER_OF(script->calls.next, struct call, link)->finished++;
    conclude_finished(script);
}

static const char *read_lines(struct script *script)
{
    struct arena *arena = &script->build->arena;
    const char *path = script->build->options->input;
    struct slice text;
    sources_watch(&script->build->sources, path);
    const int error = text_equal(path, "-") ? file_read_fd(arena, STDIN_FILENO, (struct stamp){0},
                                                           MAX_FILE_SIZE, &text)
                                            : file_read(arena, path, MAX_FILE_SIZE, &text);
    if (error != 0)
        return arena_printf(arena, "shaderd: cannot read %s: %s", path, strerror(error));
    struct shell_reader reader = {.rest = slice_without_bom(text)};
    while (reader.rest.size > 0) {
        struct line line = {.number = reader.lines_read + 1};
        const char *problem = shell_read_line(&reader, arena, &line.arguments);
        if (problem != NULL)
            return arena_printf(arena, "%s:%zu: %s", path, line.number, problem);
        if (line.arguments.count > 0)
            VEC_PUSH(arena, &script->lines, line);
    }
    return NULL;
}

const char *build_commands(struct build *build)
{
    struct script script = {.feed = {next_task, NULL, finish_task}, .build = build};
    list_init(&script.calls);
    const char *error = read_lines(&script);
    if (error != NULL)
        return error;
    build->tally.total = script.lines.count;
    batch_run(build->route, &script.feed, build->options->width);
    return NULL;
}
