#include "client/compilers/call_file.h"
#include "client/compilers/compilers.h"
#include "client/compilers/invocation.h"
#include "client/exec/batch.h"
#include "client/sets/build.h"
#include "client/sets/embed/embed_files.h"
#include "client/sets/embed/embed_symbols.h"
#include "client/sets/manifest/names.h"
#include "proto/base/path.h"

#include <stdlib.h>

/* One line of the --commands file, whose compiles have been started. */
struct call {
    struct invocation invocation;
    const struct recorded_call *line;
    struct list link;
    size_t fed; /* how many of its tasks have been handed to the batch */
    size_t finished;
};

/* A module that a line wrote, and that is to be embedded. */
struct written_module {
    const char *path; /* absolute */
    enum product product;
    size_t line;
};

struct command_file {
    struct feed feed;
    struct build *build;
    const struct setup *setup; /* of the compiler whose lines are being run */
    struct sources *sources;   /* the files that the current lines read */
    struct sources tool_inputs;
    struct recorded_calls lines;
    size_t next;
    struct list calls; /* of struct call, in the order of their lines */
    VEC(struct written_module) modules;
    struct table module_paths;
    struct output_folder outputs; /* open only if the modules are embedded */
};

static bool is_stopped(const struct command_file *file)
{
    return file->build->progress.failed > 0 && !file->build->options->keeps_going;
}

static void note_module(struct command_file *file, const struct call *call,
                        struct expected_output output)
{
    struct arena *arena = &file->build->arena;
    if (output.path == NULL || text_equal(output.path, "-"))
        return;
    const char *path = path_normalize(
        arena, path_resolve(arena, file->build->route->setup->working_folder, output.path));
    if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR &&
        table_add(&file->module_paths, slice_of(path)))
        VEC_PUSH(arena, &file->modules,
                 (struct written_module){path, output.product, call->line->line});
}

static void note_modules(struct command_file *file, const struct call *call)
{
    const struct typed_command *typed = &call->invocation.typed;
    for (size_t i = 0; i < typed->outputs.count; i++) {
        const enum product product = typed->outputs.items[i].product;
        if (product_holds_module(product) || product == PRODUCT_DXIL)
            note_module(file, call, typed->outputs.items[i]);
    }
}

static void emit_call(struct command_file *file, struct call *call)
{
    struct progress *progress = &file->build->progress;
    struct invocation *invocation = &call->invocation;
    const char *name =
        arena_printf(&invocation->arena, "%s:%zu", file->build->options->input, call->line->line);
    bool is_cached = invocation->task_count > 0;
    for (size_t i = 0; i < invocation->task_count; i++) {
        const struct task *task = &invocation->tasks[i];
        is_cached &= task_was_cached(task);
        if (task->reply.result.artifact.size > 0)
            progress_add_module(progress, hash_of(task->reply.result.artifact));
        file->build->has_used_stdout |=
            task->request.output_name == NULL || text_equal(task->request.output_name, "-");
        progress_trace(progress, task,
                       task->request.output_name != NULL ? task->request.output_name : name);
    }
    struct buf errors = {0};
    const bool has_failed = invocation_emit(invocation, &errors) != EXIT_SUCCESS;
    if (has_failed && errors.size == 0)
        buf_puts(&errors, "shaderd: the compiler failed");
    progress_add_diagnostic(progress, has_failed ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING,
                            buf_slice(&errors), name, invocation->command);
    progress_count(progress, is_cached, has_failed);
    buf_close(&errors);
    if (!has_failed && file->build->options->embed.name != NULL)
        note_modules(file, call);
}

static void emit_finished_calls(struct command_file *file)
{
    while (!list_is_empty(&file->calls)) {
        struct call *call = CONTAINER_OF(file->calls.next, struct call, link);
        if (call->finished < call->invocation.task_count)
            return;
        list_shift(&file->calls);
        emit_call(file, call);
        invocation_close(&call->invocation);
        free(call);
    }
}

static struct task *next_task(struct feed *feed)
{
    struct command_file *file = CONTAINER_OF(feed, struct command_file, feed);
    for (;;) {
        struct call *last = CONTAINER_OF(file->calls.previous, struct call, link);
        if (!list_is_empty(&file->calls) && last->fed < last->invocation.task_count)
            return &last->invocation.tasks[last->fed++];
        if (file->next == file->lines.count || is_stopped(file))
            return NULL;
        const struct recorded_call *line = &file->lines.items[file->next++];
        const struct compiler *own = file->build->route->setup->compiler;
        if ((line->compiler != NULL ? line->compiler : own) != file->setup->compiler)
            continue;
        struct call *call = MEM_NEW(struct call);
        call->line = line;
        invocation_init(&call->invocation, file->setup, file->sources, &call->line->arguments);
        list_append(&file->calls, &call->link);
        emit_finished_calls(file);
    }
}

static void finish_task(struct feed *feed, struct task *task)
{
    (void)task;
    struct command_file *file = CONTAINER_OF(feed, struct command_file, feed);
    CONTAINER_OF(file->calls.next, struct call, link)->finished++;
    emit_finished_calls(file);
}

/*
 * Runs all the lines for one compiler or tool. The program is found as its wrapper would find it.
 */
static const char *run_lines_of(struct command_file *file, const struct compiler *compiler)
{
    struct build *build = file->build;
    const struct compiler *own = build->route->setup->compiler;
    for (file->next = 0; file->next < file->lines.count && !is_stopped(file); file->next++) {
        const struct recorded_call *line = &file->lines.items[file->next];
        if ((line->compiler != NULL ? line->compiler : own) != compiler)
            continue;
        const struct chosen_setup *chosen = setups_get(build->setups, compiler);
        if (chosen->problem != NULL)
            return arena_printf(&build->arena, "%s:%zu: %s", build->options->input, line->line,
                                chosen->problem);
        file->setup = &chosen->setup;
        batch_run(build->route, &file->feed, build->options->width);
        break;
    }
    return NULL;
}

/*
 * The tools come after all the compilers, whose modules they read. Each tool reads its inputs
 * afresh, because the tool before it may have rewritten them.
 */
static const char *run_lines(struct command_file *file)
{
    const char *problem = NULL;
    file->sources = &file->build->sources;
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT && problem == NULL; dialect++) {
        if (dialect_rules(dialect)->manifest_name != NULL)
            problem = run_lines_of(file, compilers_for_dialect(dialect));
    }
    file->sources = &file->tool_inputs;
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT && problem == NULL; dialect++) {
        if (dialect_rules(dialect)->manifest_name == NULL)
            problem = run_lines_of(file, compilers_for_dialect(dialect));
        sources_close(&file->tool_inputs);
    }
    return problem;
}

/* The length of the deepest folder that holds all the modules, with its slash. */
static size_t shared_folder_size(const struct command_file *file)
{
    size_t size = SIZE_MAX;
    for (size_t i = 0; i < file->modules.count; i++)
        size =
            path_shared_folder_size(file->modules.items[0].path, file->modules.items[i].path, size);
    return size;
}

static const char *add_modules(const struct command_file *file, struct embed *embed)
{
    const struct build_options *options = file->build->options;
    const size_t folder_size = shared_folder_size(file);
    for (size_t i = 0; i < file->modules.count; i++) {
        const struct written_module *written = &file->modules.items[i];
        const char *name =
            name_of_output(&embed->arena, written->path + folder_size, written->product);
        const bool is_spirv = product_holds_module(written->product);
        embed_add_file(embed, (struct embed_item){
                                  .name = name,
                                  .suffix = is_spirv ? "spv" : NULL,
                                  .is_spirv = is_spirv,
                                  .place = {.path = options->input, .line = written->line},
                              });
    }
    const char *error = embed_symbols_settle(embed);
    for (size_t i = 0; i < file->modules.count && error == NULL; i++)
        error = embed_read_file(embed, i, file->modules.items[i].path,
                                file->modules.items[i].product, options->strips);
    return error == NULL ? interfaces_finish(&embed->interfaces) : error;
}

static const char *embed_modules(struct command_file *file)
{
    struct embed embed;
    embed_init(&embed, &file->build->options->embed, file->build->route->setup);
    const char *error = add_modules(file, &embed);
    if (error != NULL) {
        error = arena_text(&file->build->arena, error);
    } else {
        embed_write(&embed, &file->outputs);
        output_folder_commit(&file->outputs);
    }
    embed_close(&embed);
    return error;
}

static const char *run_and_embed(struct command_file *file)
{
    struct build *build = file->build;
    const char *error = run_lines(file);
    const bool embeds = build->options->embed.name != NULL && build->progress.failed == 0;
    return error == NULL && embeds ? embed_modules(file) : error;
}

const char *build_commands(struct build *build)
{
    const struct build_options *options = build->options;
    struct command_file file = {.feed = {next_task, NULL, finish_task}, .build = build};
    list_init(&file.calls);
    sources_watch(&build->sources, options->input);
    const char *error = call_file_read(&file.lines, &build->arena, options->input);
    if (error != NULL)
        return error;
    build->progress.total = file.lines.count;
    /*
     * Lock the folder before reading any source, so that a build that has to wait for the lock does
     * not embed modules of outdated sources.
     */
    if (options->embed.name != NULL)
        output_folder_open(&file.outputs,
                           options->output_folder != NULL ? options->output_folder : ".",
                           options->input);
    if (file.outputs.error == NULL)
        error = run_and_embed(&file);
    if (file.outputs.error != NULL)
        error = arena_printf(&build->arena, "shaderd: %s", file.outputs.error);
    output_folder_close(&file.outputs);
    table_close(&file.module_paths);
    return error;
}
