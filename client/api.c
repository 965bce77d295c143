/* libshaderd's public functions, which run tasks as the command lines do. */
#include "shaderd.h"

#include "build_config.h"
#include "client/compilers/glslc/flags.h"
#include "client/compilers/glslc/glslc.h"
#include "client/exec/batch.h"
#include "proto/base/path.h"
#include "proto/include_trace.h"
#include "proto/platform/self.h"

#include <stdlib.h>

struct shaderd_session {
    struct setup setup;
    struct route route;
    bool is_chosen;
    const char *problem;           /* what is wrong with the settings, or null */
    struct copy_watch *copy_watch; /* the connection belongs to the process that opened it */
    struct batch *batch;           /* null unless some jobs are unfinished */
    size_t unfinished_count;
    struct feed feed;
    struct list queued; /* the jobs that the batch has not yet taken */
};

struct shaderd_job {
    shaderd_session *session;
    struct task task;
    struct arena request_arena; /* the flags and texts, copied from the request */
    struct sources own_sources;
    struct list link; /* in `queued`, or in no list */
    bool is_cancelled;
    shaderd_result *result; /* null until it has finished; then the rest is unused */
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
    struct strings searched_paths;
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
    route_commit(&session->route);
    route_close(&session->route);
}

static void close_batch(shaderd_session *session)
{
    batch_close(session->batch);
    session->batch = NULL;
    struct daemon_connection *connection = &session->route.connection;
    if (handle_is_open(connection->stream.handle) && connection->socket.inode == 0)
        connection->socket = stamp_of_handle(connection->stream.handle).id;
}

static void step(shaderd_session *session, bool may_wait)
{
    batch_step(session->batch, may_wait);
    if (session->unfinished_count == 0)
        close_batch(session);
}

static struct task *next_job(struct feed *feed)
{
    struct list *queued = &CONTAINER_OF(feed, shaderd_session, feed)->queued;
    return list_is_empty(queued) ? NULL
                                 : &CONTAINER_OF(list_shift(queued), shaderd_job, link)->task;
}

static void finish_job(struct feed *feed, struct task *task);

shaderd_session *shaderd_session_open(void)
{
    shaderd_session *session = MEM_NEW(shaderd_session);
    session->copy_watch = copy_watch_open();
    session->feed = (struct feed){.next = next_job, .finish = finish_job};
    list_init(&session->queued);
    setup_init(&session->setup);
    session->setup.bin_folder = find_bin_folder(&session->setup.settings.arena);
    route_init(&session->route, &session->setup);
    return session;
}

void shaderd_session_close(shaderd_session *session)
{
    if (session == NULL)
        return;
    for (struct task *task; (task = next_job(&session->feed)) != NULL;) {
        task_fail(task, OUTCOME_FAULT, "the compile was cancelled");
        finish_job(&session->feed, task);
    }
    if (session->batch != NULL)
        close_batch(session);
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
        while (session->batch != NULL)
            step(session, true);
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

/* Each path at which glslc's search looks for an include, up to the one that holds it. */
static struct strings searched_paths(struct arena *arena, struct task *task)
{
    const struct request *request = &task->request;
    struct strings paths = {0};
    struct walk walk;
    walk_init(&walk, &task->arena, request);
    walk_everything(&walk);
    for (uint32_t visit = 0; visit < walk.visits.count; visit++) {
        const char *folder =
            spelling_folder(&task->arena, request->dialect, walk.visits.items[visit].spelling);
        const struct request_file *file = walk_file(&walk, visit);
        for (size_t i = 0; i < file->includes.count; i++) {
            const struct include *include = &file->includes.items[i];
            size_t dir_count = include->origin == INCLUDE_MISSING ? request->include_dirs.count : 0;
            if (include->origin == INCLUDE_FROM_SEARCH_PATH)
                dir_count = include->base + 1;
            if (!include->is_angled)
                VEC_PUSH(arena, &paths,
                         spelling_join(arena, request->dialect, folder, include->name));
            for (size_t dir = 0; dir < dir_count; dir++)
                VEC_PUSH(arena, &paths,
                         spelling_join(arena, request->dialect, request->include_dirs.items[dir],
                                       include->name));
        }
    }
    strings_sort_unique(&paths);
    return paths;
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
    if (result->status != SHADERD_OK && task->request.files.count > 0)
        result->searched_paths = searched_paths(arena, task);
    return result;
}

static void finish_job(struct feed *feed, struct task *task)
{
    shaderd_job *job = CONTAINER_OF(task, shaderd_job, task);
    shaderd_session *session = CONTAINER_OF(feed, shaderd_session, feed);
    if (!job->is_cancelled) {
        job->result = make_result(task);
        session->unfinished_count--;
    }
    if (task->sources == &job->own_sources)
        batch_forget_files(session->batch);
    task_close(task);
    sources_close(&job->own_sources);
    arena_close(&job->request_arena);
    if (job->is_cancelled)
        free(job);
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

/* With null `shared`, the job reads its files for itself. It borrows the request. */
static void queue_job(shaderd_session *session, shaderd_job *job, const shaderd_request *request,
                      struct sources *shared)
{
    job->session = session;
    session->unfinished_count++;
    prepare(&job->task, session, request, shared != NULL ? shared : &job->own_sources);
    list_append(&session->queued, &job->link);
}

/* Unfinished jobs keep the toolchain and the route that they began with. */
static void open_batch(shaderd_session *session, size_t width)
{
    if (session->batch != NULL)
        return;
    refresh(session);
    session->batch = batch_open(&session->route, &session->feed, width);
}

static shaderd_request copy_request(struct arena *arena, const shaderd_request *request)
{
    shaderd_request copy = {.name = arena_text(arena, request->name)};
    if (request->text.data != NULL)
        copy.text = arena_copy(arena, request->text);
    for (size_t i = 0; i < request->flags.count; i++)
        VEC_PUSH(arena, &copy.flags, arena_text(arena, request->flags.items[i]));
    for (size_t i = 0; i < request->headers.count; i++) {
        const struct header *header = &request->headers.items[i];
        VEC_PUSH(arena, &copy.headers,
                 (struct header){arena_text(arena, header->path), arena_copy(arena, header->text)});
    }
    return copy;
}

shaderd_job *shaderd_submit(shaderd_session *session, const shaderd_request *request)
{
    open_batch(session, 0);
    shaderd_job *job = MEM_NEW(shaderd_job);
    const shaderd_request copy = copy_request(&job->request_arena, request);
    queue_job(session, job, &copy, NULL);
    step(session, false);
    return job;
}

shaderd_result *shaderd_job_poll(shaderd_job *job)
{
    if (job->result == NULL)
        step(job->session, false);
    shaderd_result *result = job->result;
    if (result != NULL)
        free(job);
    return result;
}

void shaderd_job_cancel(shaderd_job *job)
{
    if (job == NULL)
        return;
    if (job->result != NULL) {
        shaderd_result_free(shaderd_job_poll(job));
        return;
    }
    shaderd_session *session = job->session;
    job->is_cancelled = true;
    if (list_is_empty(&job->link)) {
        batch_cancel(session->batch, &job->task);
    } else {
        list_remove(&job->link);
        finish_job(&session->feed, &job->task);
    }
    if (--session->unfinished_count == 0)
        close_batch(session);
}

size_t shaderd_compile_batch(shaderd_session *session, shaderd_request *const *requests,
                             size_t count, shaderd_result **results)
{
    if (count == 0)
        return 0;
    open_batch(session, count);
    struct sources shared = {0};
    shaderd_job *jobs = mem_zeroed(count, sizeof *jobs);
    /* One request's headers from memory must not be seen by the others. */
    for (size_t i = 0; i < count; i++)
        queue_job(session, &jobs[i], requests[i], requests[i]->headers.count > 0 ? NULL : &shared);

    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        while (jobs[i].result == NULL)
            step(session, true);
        results[i] = jobs[i].result;
        failures += results[i]->status != SHADERD_OK;
    }
    if (session->batch != NULL)
        batch_forget_files(session->batch);
    else
        route_commit(&session->route);
    sources_close(&shared);
    free(jobs);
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

const char *shaderd_result_searched_path(const shaderd_result *result, size_t index)
{
    return index < result->searched_paths.count ? result->searched_paths.items[index] : NULL;
}
