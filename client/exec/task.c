#include "client/exec/task.h"

#include "client/exec/arguments.h"
#include "client/includes/graph.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <string.h>

void task_init(struct task *task, const struct setup *setup)
{
    const struct settings *settings = &setup->settings;
    *task = (struct task){.compiler = setup->compiler};
    task->request = (struct request){
        .toolchain = setup->toolchain,
        .dialect = setup->compiler->dialect,
        .product = PRODUCT_MODULE,
        .source_name = "",
        .validates = settings_is_on(settings, SETTING_VALIDATE),
        .recaches = settings_is_on(settings, SETTING_RECACHE),
        .limits = {settings_number(settings, SETTING_TIMEOUT),
                   settings_number(settings, SETTING_MAX_MEMORY)},
        .working_folder = setup->working_folder,
    };
}

void task_close(struct task *task)
{
    arena_close(&task->arena);
}

void task_set_input(struct task *task, const struct parsed_input *input)
{
    struct request *request = &task->request;
    request->product = input->product;
    request->flags = input->flags;
    request->defines = input->defines;
    request->include_dirs = input->include_dirs;
    request->source_name = input->source_name;
    request->path_effect = input->path_effect;
    request->is_debug = input->is_debug;
    request->shows_location = input->shows_location;
    request->outputs = input->outputs;
    request->output_name = input->output.path;
}

struct strings task_set_command(struct task *task, const struct setup *setup)
{
    struct arena *arena = &task->arena;
    struct request *request = &task->request;
    const struct strings arguments = arguments_for_request(arena, request, path_rules.null_device);
    request->command =
        arena_printf(arena, "%s%s %s", request->validates ? "SHADERD_VALIDATE=strict " : "",
                     setup->command, shell_join(arena, &arguments));
    return arguments;
}

void task_embed_arguments(struct task *task, const struct strings *arguments)
{
    task->embedded_arguments = *arguments;
    task->request.command_line = shell_join(&task->arena, arguments);
}

void task_fail(struct task *task, enum outcome outcome, const char *cause)
{
    task->reply = (struct reply){.origin = REPLY_UNCACHED};
    result_fail(&task->reply.result, outcome, cause);
    task->state = TASK_DONE;
}

const char *task_find_files(const struct task *task, struct request *request, struct arena *arena,
                            struct sources *sources)
{
    if (!dialect_rules(request->dialect)->lists_candidates)
        return graph_build(request, arena, sources, task->source);
    return candidate_search_run(&task->compiler->candidates, request, arena, sources, task->source,
                                &task->missed_paths);
}

static void check_variables(struct task *task)
{
    for (const char *const *name = task->compiler->variables; name != NULL && *name != NULL;
         name++) {
        if (self_variable(*name) != NULL)
            task->request.uncached = arena_printf(&task->arena, "%s is set", *name);
    }
}

void task_load(struct task *task, struct sources *sources, struct source *source)
{
    task->sources = sources;
    task->source = source;
    check_variables(task);
    const char *refusal = task_find_files(task, &task->request, &task->arena, sources);
    if (refusal != NULL)
        task_fail(task, OUTCOME_LIMIT, refusal);
}

int task_load_file(struct task *task, struct sources *sources)
{
    const struct seen_path *seen_path = sources_look(sources, task->request.source_name, true);
    if (seen_path->source != NULL)
        task_load(task, sources, seen_path->source);
    else if (seen_path->error == EFBIG)
        task_fail(task, OUTCOME_LIMIT,
                  "the source is larger than the request size limit of 64 MiB");
    return seen_path->error == EFBIG ? 0 : seen_path->error;
}

void task_load_or_fail(struct task *task, struct sources *sources)
{
    const int error = task_load_file(task, sources);
    if (error != 0)
        task_fail(task, OUTCOME_FAULT,
                  arena_printf(&task->arena, "cannot read it: %s", strerror(error)));
}

bool task_was_cached(const struct task *task)
{
    return task->reply.origin != REPLY_COMPILED && task->reply.origin != REPLY_UNCACHED;
}

void task_pass_through(struct task *task, const char *reason)
{
    task->request.product = PRODUCT_NONE;
    task->request.files.count = 0;
    task->request.absent.count = 0;
    task->request.uncached = reason;
    task->state = TASK_UNSENT;
}

bool task_is_passthrough(const struct task *task)
{
    return task->request.product == PRODUCT_NONE;
}

struct strings task_headers(struct task *task)
{
    if (task->unscanned.count > 0 || task->request.files.count == 0)
        return task->unscanned;
    struct walk walk;
    walk_init(&walk, &task->arena, &task->request);
    if (dialect_rules(task->request.dialect)->lists_candidates)
        walk_everything(&walk);
    else
        walk_replay(&walk, &task->reply.result.trace);
    return walk_headers(&walk);
}

/* Returns what is wrong with a file's encoding and how to mend it, or null. */
static const char *find_encoding_problem(struct slice bytes)
{
    if (slice_without_bom(bytes).size < bytes.size)
        return "starts with a byte order mark, which the compiler does not accept; save it as "
               "UTF-8 without one";
    /* UTF-16 without a byte order mark is recognized by the zero byte in its first character. */
    const bool is_utf16 = slice_starts_with(bytes, SLICE("\xff\xfe")) ||
                          slice_starts_with(bytes, SLICE("\xfe\xff")) ||
                          (bytes.size >= 2 && (bytes.data[0] == '\0') != (bytes.data[1] == '\0'));
    return is_utf16 ? "is UTF-16 or UTF-32, which the compiler does not accept; save it as UTF-8 "
                      "without a byte order mark"
                    : NULL;
}

/* Appends a note if a file has the wrong encoding, since the compiler's error does not say so. */
static void put_encoding_note(const struct task *task, struct buf *out)
{
    struct arena arena = {0};
    struct walk walk;
    walk_init(&walk, &arena, &task->request);
    if (task->reply.result.trace.count > 0)
        walk_replay(&walk, &task->reply.result.trace);
    else if (!task->compiler->writes_depfile_on_error)
        walk_everything(&walk);
    for (uint32_t i = 0; i < walk.visits.count; i++) {
        const char *problem = find_encoding_problem(walk_file(&walk, i)->content->bytes);
        if (problem != NULL) {
            buf_printf(out, "shaderd: %s %s\n", walk.visits.items[i].spelling, problem);
            break;
        }
    }
    arena_close(&arena);
}

void task_put_cause(const struct task *task, struct buf *out)
{
    const struct result *result = &task->reply.result;
    const char *name = task->request.source_name;
    if (result->outcome != OUTCOME_SUCCESS && result->cause != NULL)
        buf_printf(out, "shaderd: %s%s%s\n", name, name[0] != '\0' ? ": " : "", result->cause);
    else if (result->outcome == OUTCOME_ERROR && task->request.files.count > 0 &&
             !task->compiler->accepts_bom)
        put_encoding_note(task, out);
}

void task_put_messages(const struct task *task, struct buf *out)
{
    buf_append(out, task->reply.result.printed);
    buf_append(out, task->reply.result.diagnostics);
    if (task->reply.result.outcome == OUTCOME_NO_STAGE)
        buf_printf(out, "shaderd: %s: its stage is not known; add -fshader-stage=STAGE\n",
                   task->request.source_name);
    task_put_cause(task, out);
}
