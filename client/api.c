/* libshaderd's public functions, which run tasks as the command lines do. */
#include "shaderd.h"

#include "build_config.h"
#include "client/compilers/glslc/flags.h"
#include "client/compilers/glslc/glslc.h"
#include "client/exec/batch.h"
#include "proto/base/path.h"
#include "proto/platform/self.h"

#include <stdlib.h>

struct shaderd_session {
    struct setup setup;
    struct route route;
    bool is_chosen;
    const char *problem;           /* what is wrong with the settings, or null */
    struct copy_watch *copy_watch; /* the connection belongs to the process that opened it */
};

struct header {
    const char *path;
    struct slice text;
};

struct shaderd_request {
    struct arena arena;
    const char *name;
    struct slice text; /* its data is null for a file */
    struct strings flags;
    VEC(struct header) headers;
};

struct shaderd_result {
    struct arena arena;
    shaderd_status status;
    struct slice module;
    const char *messages;
    bool was_cached;
    struct strings inputs;
};

const char *shaderd_version(void)
{
    return VERSION;
}

static const char *find_bin_folder(struct arena *arena)
{
    const char *library = self_library_path(arena);
    return library != NULL ? path_resolve(arena, path_folder(arena, library), LIB_TO_BIN)
                           : INSTALLED_BIN_FOLDER;
}

/* Between calls, the program may have forked, or closed the descriptor and reused its number. */
static void drop_connection_unless_ours(shaderd_session *session)
{
    struct daemon_connection *connection = &session->route.connection;
    const struct file_id found = stamp_of_handle(connection->stream.handle).id;
    if (!slice_equal(SLICE_OVER(found), SLICE_OVER(connection->socket)))
        connection->stream.handle = (struct handle){0};

    if (copy_watch_check(session->copy_watch) || !handle_is_open(connection->stream.handle))
        route_close(&session->route);
}

static void close_route(shaderd_session *session)
{
    drop_connection_unless_ours(session);
    route_close(&session->route);
}

shaderd_session *shaderd_session_open(void)
{
    shaderd_session *session = MEM_NEW(shaderd_session);
    session->copy_watch = copy_watch_open();
    setup_init(&session->setup);
    session->setup.bin_folder = find_bin_folder(&session->setup.settings.arena);
    route_init(&session->route, &session->setup);
    return session;
}

void shaderd_session_close(shaderd_session *session)
{
    if (session == NULL)
        return;
    close_route(session);
    copy_watch_close(session->copy_watch);
    setup_close(&session->setup);
    free(session);
}

const char *shaderd_session_set(shaderd_session *session, const char *name, const char *value)
{
    struct settings *settings = &session->setup.settings;
    enum setting setting;
    if (!setting_find(name, &setting))
        return arena_printf(&settings->arena, "'%s' is not a setting", name);
    struct settings changed = *settings;
    changed.error = NULL;
    settings_set(&changed, setting, arena_text(&changed.arena, value));
    settings->arena = changed.arena;
    if (changed.error == NULL) {
        settings->values[setting] = changed.values[setting];
        close_route(session);
        session->is_chosen = false;
    }
    return changed.error;
}

shaderd_request *shaderd_request_new_file(const char *path)
{
    shaderd_request *request = MEM_NEW(shaderd_request);
    request->name = arena_text(&request->arena, path);
    return request;
}

shaderd_request *shaderd_request_new_text(const char *name, const char *text, size_t size)
{
    shaderd_request *request = shaderd_request_new_file(name);
    request->text = arena_copy(&request->arena, (struct slice){text, size});
    return request;
}

void shaderd_request_free(shaderd_request *request)
{
    if (request != NULL)
        arena_close(&request->arena);
    free(request);
}

void shaderd_request_add_flag(shaderd_request *request, const char *flag)
{
    VEC_PUSH(&request->arena, &request->flags, arena_text(&request->arena, flag));
}

void shaderd_request_define(shaderd_request *request, const char *name, const char *value)
{
    VEC_PUSH(&request->arena, &request->flags,
             arena_printf(&request->arena, "-D%s%s%s", name, value != NULL ? "=" : "",
                          value != NULL ? value : ""));
}

void shaderd_request_add_header(shaderd_request *request, const char *path, const char *text,
                                size_t size)
{
    struct arena *arena = &request->arena;
    VEC_PUSH(
        arena, &request->headers,
        (struct header){arena_text(arena, path), arena_copy(arena, (struct slice){text, size})});
}

static void prepare(struct task *task, const shaderd_session *session,
                    const shaderd_request *request, struct sources *sources)
{
    sources->strips_bom = true;
    for (size_t i = 0; i < request->headers.count; i++)
        sources_overlay(sources, request->headers.items[i].path,
                        sources_add(sources, request->headers.items[i].text));

    task_init(task, &session->setup);
    struct glslc_flags flags = {.problem = session->problem};
    glslc_flags_parse(&flags, &task->arena, sources, &request->flags);
    glslc_flags_apply(&flags, task, request->name);
    if (flags.problem != NULL) {
        task_fail(task, OUTCOME_UNSUPPORTED, flags.problem);
        return;
    }
    task_set_command(task, &session->setup);
    if (request->text.data != NULL)
        task_load(task, sources, sources_add(sources, request->text));
    else
        task_load_or_fail(task, sources);
}

static shaderd_result *make_result(struct task *task)
{
    static const shaderd_status statuses[] = {
        [OUTCOME_FAULT] = SHADERD_SYSTEM_ERROR,
        [OUTCOME_SUCCESS] = SHADERD_OK,
        [OUTCOME_ERROR] = SHADERD_COMPILE_ERROR,
        [OUTCOME_NO_STAGE] = SHADERD_BAD_REQUEST,
        [OUTCOME_INVALID] = SHADERD_INVALID_MODULE,
        [OUTCOME_CRASH] = SHADERD_CRASH,
        [OUTCOME_LIMIT] = SHADERD_LIMIT,
        [OUTCOME_UNSUPPORTED] = SHADERD_BAD_REQUEST,
        [OUTCOME_NEEDS_INCLUDE] = SHADERD_SYSTEM_ERROR,
    };
    shaderd_result *result = MEM_NEW(shaderd_result);
    struct arena *arena = &result->arena;
    result->status = statuses[task->reply.result.outcome];
    if (result->status == SHADERD_OK)
        result->module = arena_copy(arena, task->reply.result.artifact);
    result->was_cached = task_was_cached(task);
    struct buf messages = {0};
    task_put_messages(task, &messages);
    result->messages = arena_take(arena, &messages).data;
    const struct strings headers = task_headers(task);
    VEC_PUSH(arena, &result->inputs, arena_text(arena, task->request.source_name));
    for (size_t i = 0; i < headers.count; i++)
        VEC_PUSH(arena, &result->inputs, arena_text(arena, headers.items[i]));
    return result;
}

/* A session may last for days: over that time compilers are upgraded, and daemons come back. */
static void refresh(shaderd_session *session)
{
    drop_connection_unless_ours(session);
    if (!session->is_chosen || !setup_is_current(&session->setup)) {
        session->problem = setup_choose(&session->setup, &glslc_compiler, NULL);
        /* A glslang in the environment or the config file is meant for shaderd-glslang. */
        if (session->problem == NULL &&
            session->setup.settings.values[SETTING_TOOLCHAIN].source == SOURCE_FLAG)
            session->problem = setup_check_kind(&session->setup, "libshaderd");
    }
    session->is_chosen = true;
    if (session->route.kind != ROUTE_SHARED &&
        !settings_is_on(&session->setup.settings, SETTING_DISABLE))
        route_close(&session->route);
    if (!handle_is_open(session->route.connection.stream.handle))
        route_init(&session->route, &session->setup);
}

size_t shaderd_compile_batch(shaderd_session *session, shaderd_request *const *requests,
                             size_t count, shaderd_result **results)
{
    refresh(session);
    /* One request's headers from memory must not be seen by the others, which share the last. */
    struct sources *sources = mem_zeroed(count + 1, sizeof *sources);
    struct task *tasks = mem_zeroed(count + 1, sizeof *tasks);
    for (size_t i = 0; i < count; i++)
        prepare(&tasks[i], session, requests[i],
                &sources[requests[i]->headers.count > 0 ? i : count]);
    batch_run_all(&session->route, tasks, count);
    struct daemon_connection *connection = &session->route.connection;
    if (handle_is_open(connection->stream.handle) && connection->socket.inode == 0)
        connection->socket = stamp_of_handle(connection->stream.handle).id;

    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        results[i] = make_result(&tasks[i]);
        failures += results[i]->status != SHADERD_OK;
        task_close(&tasks[i]);
    }
    for (size_t i = 0; i <= count; i++)
        sources_close(&sources[i]);
    free(tasks);
    free(sources);
    return failures;
}

shaderd_result *shaderd_compile(shaderd_session *session, const shaderd_request *request)
{
    shaderd_result *result = NULL;
    shaderd_compile_batch(session, (shaderd_request *[]){mem_unconst(request)}, 1, &result);
    return result;
}

void shaderd_result_free(shaderd_result *result)
{
    if (result != NULL)
        arena_close(&result->arena);
    free(result);
}

shaderd_status shaderd_result_status(const shaderd_result *result)
{
    return result->status;
}

const uint32_t *shaderd_result_code(const shaderd_result *result)
{
    return (const void *)result->module.data;
}

size_t shaderd_result_size(const shaderd_result *result)
{
    return result->module.size;
}

const char *shaderd_result_messages(const shaderd_result *result)
{
    return result->messages;
}

bool shaderd_result_was_cached(const shaderd_result *result)
{
    return result->was_cached;
}

const char *shaderd_result_input(const shaderd_result *result, size_t index)
{
    return index < result->inputs.count ? result->inputs.items[index] : NULL;
}
