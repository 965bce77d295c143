#include "daemon/queue/helper_jobs.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/messages.h"
#include "proto/base/moving_average.h"
#include "proto/platform/log.h"

#include <stdlib.h>

enum { AVERAGE_PARTS = 4 };

struct helper_job {
    struct job job;
    struct helper_jobs *jobs;
    const struct served_toolchain *served;
    struct entry_id entry;
    struct queue_job message;
    uint64_t compile_us;
    uint64_t renewal; /* the number of the last helper_jobs_renew() for this job, or 0 */
    struct arena arena;
    struct list link;
};

static void drop(struct helper_job *held)
{
    struct helper_jobs *jobs = held->jobs;
    const struct request *request = &held->message.request;
    job_cancel(&held->job);
    for (size_t i = 0; i < request->files.count && request->files.items[i].content != NULL; i++)
        helper_files_release(&jobs->files, helper_file_of(request->files.items[i].content));
    list_remove(&held->link);
    jobs->count--;
    arena_close(&held->arena);
    free(held);
}

static void answer(struct helper_job *held, enum queue_status status, struct slice envelope)
{
    struct session_connection *commands = &held->jobs->session.commands;
    const struct queue_job *message = &held->message;
    if (message->client != NULL) {
        struct buf out = {0};
        queue_answer_encode(&out, &(struct queue_answer){message->id, held->jobs->name, status,
                                                         held->compile_us, envelope});
        /* NOMKSTREAM is needed because a stream that XADD created would never expire. */
        session_send(commands, NULL, 0, "XADD " QUEUE_ANSWERS_PREFIX "%s NOMKSTREAM * answer %b",
                     message->client, out.data, out.size);
        buf_close(&out);
    }
    session_send(commands, NULL, 0, "XACK %s " QUEUE_GROUP " %s", held->served->stream,
                 held->entry.text);
    session_send(commands, NULL, 0, "XDEL %s %s", held->served->stream, held->entry.text);
    drop(held);
}

static void on_compiled(struct job *job, const struct result *result)
{
    struct helper_job *held = CONTAINER_OF(job, struct helper_job, job);
    struct helper_jobs *jobs = held->jobs;
    const struct sha256 key =
        queue_result_key(job->request, job->toolchain->id, helper_file_digest);
    /*
     * Send no result if the toolchain's files have changed, because a newly started worker may have
     * loaded the new version.
     */
    const struct slice envelope = identity_is_current(job->toolchain)
                                      ? queue_result_seal(&held->arena, &key, result)
                                      : SLICE("");
    held->compile_us = result->compile_us;
    jobs->compile_us = moving_average_us(jobs->compile_us, result->compile_us, AVERAGE_PARTS);
    answer(held, envelope.size > 0 ? QUEUE_COMPILED : QUEUE_NOT_CLEAN, envelope);
    jobs->on_answered(jobs);
}

static void compile_if_whole(struct helper_job *held)
{
    static const struct job_handlers handlers = {.on_done = on_compiled};
    struct helper_jobs *jobs = held->jobs;
    struct request *request = &held->message.request;
    size_t size = 0;
    for (size_t i = 0; i < request->files.count; i++) {
        const struct helper_file *file = helper_file_of(request->files.items[i].content);
        size += file->bytes.size;
        if (file->state == HELPER_FILE_FETCHING)
            return;
        if (file->state == HELPER_FILE_MISSING || size > QUEUE_MAX_SOURCES_SIZE) {
            answer(held, size > QUEUE_MAX_SOURCES_SIZE ? QUEUE_NOT_UNDERSTOOD : QUEUE_LACKS_FILE,
                   SLICE(""));
            return;
        }
    }
    request->limits.timeout_ms = MIN_OF(request->limits.timeout_ms, jobs->limits.timeout_ms);
    request->limits.max_memory = MIN_OF(request->limits.max_memory, jobs->limits.max_memory);
    held->job = (struct job){.handlers = &handlers,
                             .executor = &jobs->workers.executor,
                             .request = request,
                             .toolchain = &held->served->identity};
    scheduler_submit(&jobs->scheduler, &held->job);
}

static void on_file(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    struct helper_jobs *jobs = CONTAINER_OF(session, struct helper_jobs, session);
    helper_files_take(&jobs->files, reply);
    LIST_EACH (link, &jobs->all) {
        struct helper_job *held = CONTAINER_OF(link, struct helper_job, link);
        if (held->job.state == JOB_IDLE)
            compile_if_whole(held);
    }
    jobs->on_answered(jobs);
}

void helper_jobs_take(struct helper_jobs *jobs, const struct served_toolchain *served,
                      const redisReply *entries)
{
    for (size_t i = 0; i < reply_count(entries); i++) {
        struct helper_job *held = MEM_NEW(struct helper_job);
        *held = (struct helper_job){.jobs = jobs,
                                    .served = served,
                                    .entry = reply_entry_id(reply_at(reply_at(entries, i), 0))};
        list_append(&jobs->all, &held->link);
        jobs->count++;
        struct slice bytes = reply_entry_value(reply_at(entries, i));
        bytes.size = MIN_OF(bytes.size, (size_t)QUEUE_MAX_JOB_SIZE + 1);
        struct queue_job *message = &held->message;
        if (!queue_job_decode(arena_copy(&held->arena, bytes), served->identity.dialect,
                              &held->arena, message)) {
            log_printf("a job was refused: it is damaged or too large, or has an unknown option");
            answer(held, QUEUE_NOT_UNDERSTOOD, SLICE(""));
            continue;
        }
        for (size_t j = 0; j < message->digests.count; j++)
            message->request.files.items[j].content =
                &helper_files_get(&jobs->files, &message->digests.items[j], &jobs->session, on_file)
                     ->content;
        compile_if_whole(held);
    }
}

/*
 * Drops the jobs that their clients have withdrawn. A client withdraws a job by deleting its stream
 * entry, and XCLAIM's reply then omits that entry.
 */
static void on_renewed(struct session *session, const redisReply *reply, uint64_t renewal)
{
    struct helper_jobs *jobs = CONTAINER_OF(session, struct helper_jobs, session);
    /*
     * Go from the last job to the first, so that stopping one job does not start another that is
     * about to be stopped too.
     */
    for (struct list *link = jobs->all.previous; link != &jobs->all;) {
        struct helper_job *held = CONTAINER_OF(link, struct helper_job, link);
        link = link->previous;
        bool is_wanted = held->renewal != renewal;
        for (size_t i = 0; i < reply_count(reply) && !is_wanted; i++)
            is_wanted = text_equal(reply_entry_id(reply_at(reply, i)).text, held->entry.text);
        if (!is_wanted)
            drop(held);
    }
    jobs->on_answered(jobs);
}

void helper_jobs_renew(struct helper_jobs *jobs, const struct served_toolchain *served,
                       uint64_t renewal)
{
    const char *const start[] = {"XCLAIM", served->stream, QUEUE_GROUP, jobs->name, "0"};
    struct arena arena = {0};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(&arena, &words, start[i]);
    LIST_EACH (link, &jobs->all) {
        struct helper_job *held = CONTAINER_OF(link, struct helper_job, link);
        if (held->served == served) {
            held->renewal = renewal;
            VEC_PUSH(&arena, &words, held->entry.text);
        }
    }
    if (words.count > COUNT_OF(start)) {
        VEC_PUSH(&arena, &words, "JUSTID");
        session_send_words(&jobs->session.commands, on_renewed, renewal, &words);
    }
    arena_close(&arena);
}

void helper_jobs_abandon(struct helper_jobs *jobs)
{
    while (!list_is_empty(&jobs->all)) {
        struct helper_job *held = CONTAINER_OF(list_pop(&jobs->all), struct helper_job, link);
        if (jobs->session.state == SESSION_UP)
            answer(held, QUEUE_DECLINED, SLICE(""));
        else
            drop(held);
    }
    helper_files_clear(&jobs->files);
}
