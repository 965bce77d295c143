#include "daemon/executors/client_executor.h"

#include "daemon/scheduler.h"
#include "proto/message.h"

#include <stdlib.h>

/*
 * A client enforces the limits itself. If it has not answered this long after the time limit, the
 * daemon assumes that the client has hung.
 */
enum { GRACE_MS = 5000 };

struct client_run {
    struct execution execution;
    struct list link;
    struct fork_use fork_use;
};

static struct execution *start(struct executor *executor, struct job *job)
{
    struct client_executor *client = CONTAINER_OF(executor, struct client_executor, executor);
    struct client_run *run = MEM_NEW(struct client_run);
    run->execution.job = job;
    list_append(&client->runs, &run->link);
    job->process_id = 0;
    message_put_run(
        &client->channel->output, job->request_id,
        fork_servers_offer(client->fork_servers, job->toolchain, job->request, &run->fork_use));
    channel_flush(client->channel);
    return &run->execution;
}

static void end_run(struct execution *execution, enum fork_outcome fork_outcome, bool has_succeeded)
{
    struct client_run *run = CONTAINER_OF(execution, struct client_run, execution);
    fork_use_close(&run->fork_use, fork_outcome, has_succeeded);
    list_remove(&run->link);
    free(run);
}

/*
 * Cancels a run without telling the client. The client needs no message, because it has either
 * disconnected or is about to get the reply to its request.
 */
static void forget(struct execution *execution)
{
    end_run(execution, FORK_UNUSED, false);
}

static const char *check_limits(struct execution *execution, struct arena *arena)
{
    struct limits limits = execution->job->request->limits;
    limits.timeout_ms += GRACE_MS;
    return limits_check(arena, limits, 0, execution->job->started_us);
}

void client_executor_init(struct client_executor *client, struct channel *channel,
                          struct fork_servers *fork_servers)
{
    *client = (struct client_executor){
        .executor = {start, forget, check_limits, .depends_on_client = true},
        .channel = channel,
        .fork_servers = fork_servers,
    };
    list_init(&client->runs);
}

static struct job *find_job(const struct client_executor *client, uint32_t request_id)
{
    LIST_EACH (link, &client->runs) {
        struct job *job = CONTAINER_OF(link, struct client_run, link)->execution.job;
        if (job->request_id == request_id)
            return job;
    }
    return NULL;
}

bool client_executor_take_ran(struct client_executor *client, struct slice payload)
{
    struct arena arena = {0};
    struct result result;
    uint32_t id = 0;
    enum fork_outcome fork_outcome = FORK_UNUSED;
    const bool is_well_formed = message_get_ran(payload, &arena, &id, &fork_outcome, &result);
    struct job *job = is_well_formed ? find_job(client, id) : NULL;
    if (job != NULL) {
        const struct client_run *run = CONTAINER_OF(job->execution, struct client_run, execution);
        if (fork_outcome == FORK_SERVED)
            job->self_check = run->fork_use.self_check;
        end_run(job->execution, fork_outcome, result.outcome == OUTCOME_SUCCESS);
        job_finish(job, &result);
    }
    arena_close(&arena);
    return is_well_formed;
}
