#include "client/api/session.h"

#include "build_config.h"
#include "client/api/request.h"
#include "client/api/result.h"
#include "client/compilers/compilers.h"
#include "proto/base/path.h"
#include "proto/platform/self.h"

#include <stdlib.h>

struct shaderd_job {
    shaderd_session *session;
    struct variant_task variant; /* its arena also holds the job's copy of the request */
    const char *note;            /* an extra line for the result's messages; or null */
    struct sources own_sources;
    struct list link; /* in `queued`, or in no list */
    bool is_cancelled;
    /* Null until the job has finished. From then on, the job's other members are unused. */
    shaderd_result *result;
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

/*
 * Between API calls, the program may have forked, or closed our descriptor and reused its number.
 */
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
    return list_is_empty(queued)
               ? NULL
               : &CONTAINER_OF(list_shift(queued), shaderd_job, link)->variant.task;
}

static void finish_job(struct feed *feed, struct task *task)
{
    shaderd_job *job = CONTAINER_OF(task, shaderd_job, variant.task);
    shaderd_session *session = CONTAINER_OF(feed, shaderd_session, feed);
    variant_task_finish(&job->variant);
    if (!job->is_cancelled) {
        job->result = result_make(&job->variant, job->note);
        session->unfinished_count--;
    }
    if (job->variant.sources == &job->own_sources)
        batch_forget_files(session->batch);
    variant_task_close(&job->variant);
    sources_close(&job->own_sources);
    if (job->is_cancelled)
        free(job);
}

shaderd_session *shaderd_session_open(void)
{
    shaderd_session *session = MEM_NEW(shaderd_session);
    session->copy_watch = copy_watch_open();
    session->feed = (struct feed){next_job, variant_task_review, finish_job};
    list_init(&session->queued);
    setup_init(&session->setup);
    session->setup.bin_folder = find_bin_folder(&session->setup.settings.arena);
    session->setups.base = &session->setup;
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
    setups_close(&session->setups);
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

/*
 * Chooses the toolchains again if they changed, and goes back to the shared daemon. A session may
 * last for days, during which compilers are upgraded and a failed daemon may work again.
 */
static void refresh(shaderd_session *session)
{
    drop_connection_unless_ours(session);
    if (!session->is_chosen || !setup_is_current(&session->setup) ||
        !setups_are_current(&session->setups)) {
        setups_close(&session->setups);
        /*
         * This call is only for finding the daemon's folder. Its error is ignored, because each job
         * reports any problem with the compiler that it uses.
         */
        setup_choose(&session->setup, compilers_for_dialect(DIALECT_GLSLC), NULL);
    }
    session->is_chosen = true;
    if (session->route.kind != ROUTE_SHARED &&
        !settings_is_on(&session->setup.settings, SETTING_DISABLE))
        route_close(&session->route);
    if (!handle_is_open(session->route.connection.stream.handle))
        route_init(&session->route, &session->setup);
    session->route.setups = &session->setups;
}

/*
 * Queues the job, which borrows `request`. The job reads its files through `shared`, or through its
 * own sources if `shared` is null.
 */
static void queue_job(shaderd_session *session, shaderd_job *job, const shaderd_request *request,
                      struct sources *shared)
{
    job->session = session;
    session->unfinished_count++;
    job->variant.setups = &session->setups;
    job->variant.sources = shared != NULL ? shared : &job->own_sources;
    job->note = request_start(request, &job->variant);
    list_append(&session->queued, &job->link);
}

/*
 * Refreshes the session only if no batch is open, so that unfinished jobs keep their toolchain and
 * route.
 */
static void open_batch(shaderd_session *session, size_t width)
{
    if (session->batch != NULL)
        return;
    refresh(session);
    session->batch = batch_open(&session->route, &session->feed, width);
}

shaderd_job *shaderd_submit(shaderd_session *session, const shaderd_request *request)
{
    open_batch(session, 0);
    shaderd_job *job = MEM_NEW(shaderd_job);
    const shaderd_request copy = request_copy(&job->variant.arena, request);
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
        batch_cancel(session->batch, &job->variant.task);
    } else {
        list_remove(&job->link);
        finish_job(&session->feed, &job->variant.task);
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
    /*
     * A request with in-memory headers gets its own sources, so that other requests do not see
     * them.
     */
    for (size_t i = 0; i < count; i++)
        queue_job(session, &jobs[i], requests[i], requests[i]->headers.count > 0 ? NULL : &shared);

    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        while (jobs[i].result == NULL)
            step(session, true);
        results[i] = jobs[i].result;
        failures += shaderd_result_status(results[i]) != SHADERD_OK;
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
