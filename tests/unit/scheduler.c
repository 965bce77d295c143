/* The scheduler, under seeded orders of events, beside a model of what each job is owed. */
#include "tests/unit/fake_executor.h"

enum { JOB_COUNT = 12, CLIENT_COUNT = 3, MAX_LIMIT = 4, TIMEOUT_MS = 1000, EVENT_COUNT = 50000 };

struct model_job {
    struct job job;
    bool is_submitted; /* and has neither ended nor been cancelled */
    bool is_running;
    int64_t turn; /* of a client's waiting jobs that need a slot, the lowest starts first */
    unsigned crashes;
    uint64_t timed_from_us;
    bool may_end;
    enum outcome due; /* what it is to end with */
};

static struct {
    uv_loop_t loop;
    struct scheduler scheduler;
    struct executor executor;
    struct model_job jobs[JOB_COUNT];
    int64_t turns;
    /* For each client that waits: which clients have had a turn since it last had one. */
    bool was_passed_by[CLIENT_COUNT][CLIENT_COUNT];
    bool awaits_timer; /* a job was suspended or resumed, which takes effect at the next tick */
    size_t ends[OUTCOME_NEEDS_INCLUDE + 1];
} world;

static const struct request request = {.source_name = "a.comp", .limits.timeout_ms = TIMEOUT_MS};

static const struct model_job *const jobs_end = world.jobs + JOB_COUNT;

static bool is_ready(const struct model_job *model)
{
    return model->is_submitted && !model->is_running && !model->job.is_suspended;
}

static bool has_free_slot(void)
{
    size_t taken = 0;
    for (struct model_job *model = world.jobs; model < jobs_end; model++)
        taken += model->job.state == JOB_RUNNING && model->is_running && !model->job.is_suspended;
    return taken < world.scheduler.limit;
}

static bool has_ready_job(uint64_t client)
{
    for (struct model_job *model = world.jobs; model < jobs_end; model++) {
        if (model->job.client_id == client && is_ready(model) && !model->job.needs_no_slot)
            return true;
    }
    return false;
}

/* A client's jobs start in order, and no client has two turns while another waits for one. */
static void check_turn(const struct model_job *model)
{
    const uint64_t client = model->job.client_id;
    for (struct model_job *other = world.jobs; other < jobs_end; other++) {
        if (other == model || !is_ready(other))
            continue;
        assert_false(other->job.needs_no_slot);
        assert_true(other->job.client_id != client || other->turn > model->turn);
    }
    for (uint64_t other = 0; other < CLIENT_COUNT; other++) {
        world.was_passed_by[client][other] = false;
        assert_false(world.was_passed_by[other][client] && has_ready_job(other));
        world.was_passed_by[other][client] = other != client && has_ready_job(other);
    }
}

static void on_start(struct job *job)
{
    struct model_job *model = CONTAINER_OF(job, struct model_job, job);
    assert_true(is_ready(model));
    assert_true(job->needs_no_slot || has_free_slot());
    if (!job->needs_no_slot)
        check_turn(model);
    model->is_running = true;
    model->timed_from_us = fake_now_us;
}

static void on_done(struct job *job, const struct result *result)
{
    struct model_job *model = CONTAINER_OF(job, struct model_job, job);
    assert_true(model->is_submitted && model->may_end);
    assert_int_equal(result->outcome, model->due);
    assert_int_equal(job->state, JOB_IDLE);
    assert_int_equal(job->first_crash[0] != '\0', model->crashes > 0);
    model->is_submitted = model->is_running = model->may_end = false;
    world.ends[result->outcome]++;
}

static void submit(struct model_job *model, uint64_t *seed)
{
    static const struct job_handlers handlers = {.on_start = on_start, .on_done = on_done};
    *model = (struct model_job){
        .job = {.handlers = &handlers, .executor = &world.executor, .request = &request},
        .is_submitted = true,
    };
    model->job.client_id = random_below(seed, CLIENT_COUNT);
    model->job.goes_first = random_below(seed, 5) == 0;
    model->job.needs_no_slot = random_below(seed, 10) == 0;
    model->turn = ++world.turns * (model->job.goes_first ? -1 : 1);
    scheduler_submit(&world.scheduler, &model->job);
}

static void end_run(struct model_job *model, bool crashes)
{
    fake_end(model->job.execution);
    model->is_running = false;
    model->crashes += crashes;
    model->may_end = !crashes || model->crashes == 2;
    model->due = crashes ? OUTCOME_CRASH : OUTCOME_ERROR;
    model->turn = -++world.turns;
    if (crashes)
        job_retry(&model->job, "it crashed");
    else
        job_finish(&model->job, &(struct result){.outcome = OUTCOME_ERROR});
}

static void cancel(struct model_job *model)
{
    model->is_submitted = model->is_running = false;
    job_cancel(&model->job);
}

static void let_time_pass(uint64_t milliseconds)
{
    const uint64_t then_us = fake_now_us + 1000 * milliseconds;
    for (struct model_job *model = world.jobs; model < jobs_end; model++) {
        if (model->job.is_suspended)
            model->timed_from_us = then_us;
        model->may_end = model->is_running && (then_us - model->timed_from_us) / 1000 >= TIMEOUT_MS;
        model->due = OUTCOME_LIMIT;
    }
    fake_clock_advance(&world.scheduler, milliseconds);
    world.awaits_timer = false;
}

static void cause_event(uint64_t *seed)
{
    struct model_job *model = &world.jobs[random_below(seed, JOB_COUNT)];
    const size_t event = random_below(seed, 12);
    if (event == 0) {
        scheduler_set_limit(&world.scheduler, 1 + random_below(seed, MAX_LIMIT));
    } else if (event == 1) {
        fake_refuses_to_start = random_below(seed, 4) == 0;
        scheduler_start_jobs(&world.scheduler);
    } else if (event == 2) {
        let_time_pass(random_below(seed, TIMEOUT_MS / 2));
    } else if (event == 3) {
        cancel(model);
    } else if (!model->is_submitted) {
        submit(model, seed);
    } else if (event == 4) {
        job_set_suspended(&model->job, !model->job.is_suspended);
        model->turn = ++world.turns * (model->job.goes_first ? -1 : 1);
        world.awaits_timer = true;
    } else if (model->is_running) {
        end_run(model, event % 2 == 0);
    }
}

static void check_invariants(void)
{
    size_t running = 0;
    size_t waiting = 0;
    for (struct model_job *model = world.jobs; model < jobs_end; model++) {
        assert_false(model->may_end); /* it has ended, if it was due to */
        assert_int_equal(model->job.state == JOB_RUNNING, model->is_running);
        assert_int_equal(model->job.state != JOB_IDLE, model->is_submitted);
        running += model->is_running;
        waiting += model->is_submitted && !model->is_running;
        if (is_ready(model) && !fake_refuses_to_start && !world.awaits_timer)
            assert_false(model->job.needs_no_slot || has_free_slot());
    }
    for (uint64_t client = 0; client < CLIENT_COUNT; client++) {
        for (uint64_t other = 0; other < CLIENT_COUNT; other++)
            world.was_passed_by[client][other] &= has_ready_job(client);
    }
    assert_int_equal(fake_run_count, running);
    assert_int_equal(world.scheduler.running_count, running);
    assert_int_equal(world.scheduler.waiting_count, waiting);
    assert_int_equal(scheduler_is_idle(&world.scheduler), running + waiting == 0);
}

TEST(each_job_gets_its_turn_and_one_end_in_any_order_of_events)
{
    uint64_t seed = random_seed();
    assert_int_equal(uv_loop_init(&world.loop), 0);
    scheduler_init(&world.scheduler, &world.loop, 2);
    world.executor = fake_executor(false);
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        cause_event(&seed);
        check_invariants();
    }
    assert_true(world.ends[OUTCOME_ERROR] > 0);
    assert_true(world.ends[OUTCOME_CRASH] > 0);
    assert_true(world.ends[OUTCOME_LIMIT] > 0);

    for (struct model_job *model = world.jobs; model < jobs_end; model++)
        cancel(model);
    check_invariants();
    let_time_pass(1);
    assert_false(uv_loop_alive(&world.loop));
    scheduler_close(&world.scheduler);
    uv_run(&world.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&world.loop), 0);
}

/* An overflow executor that holds up to `window` jobs. Like the other, it ends none by itself. */
static struct {
    struct executor executor;
    size_t window;
    size_t done_count;
} overflow;

static struct execution *start_if_room(struct executor *executor, struct job *job)
{
    assert_ptr_equal(executor, job->overflow);
    return job->scheduler->sent_count < overflow.window ? fake_start(job->executor, job) : NULL;
}

static void count_done(struct job *job, const struct result *result)
{
    (void)job, (void)result;
    overflow.done_count++;
}

static void finish(struct job *job)
{
    fake_end(job->execution);
    job_finish(job, &(struct result){.outcome = OUTCOME_ERROR});
}

/* One letter for each job: Idle, Waiting, Running or Sent. */
static const char *states_of(const struct job *jobs, size_t count)
{
    static char letters[JOB_COUNT + 1];
    for (size_t i = 0; i < count; i++)
        letters[i] = "IWRS"[jobs[i].state];
    letters[count] = '\0';
    return letters;
}

TEST(waiting_jobs_overflow_and_a_free_slot_takes_them_back)
{
    static const struct job_handlers handlers = {.on_done = count_done};
    struct scheduler *scheduler = &world.scheduler;
    struct job jobs[7];
    assert_int_equal(uv_loop_init(&world.loop), 0);
    scheduler_init(scheduler, &world.loop, 1);
    fake_refuses_to_start = false;
    world.executor = overflow.executor = fake_executor(false);
    overflow.executor.start = start_if_room;
    overflow.window = 4;
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (struct job){.handlers = &handlers,
                               .executor = &world.executor,
                               .overflow = &overflow.executor,
                               .request = &request};
        scheduler_submit(scheduler, &jobs[i]);
    }
#define ASSERT_STATES(letters) assert_string_equal(states_of(jobs, COUNT_OF(jobs)), letters)
    ASSERT_STATES("RWSSSSW"); /* one is kept back for the slot, and one finds no room */
    finish(&jobs[2]);
    ASSERT_STATES("RWISSSS");

    fake_now_us += 2000ULL * TIMEOUT_MS;
    jobs[3].has_answer = true;
    finish(&jobs[0]);
    ASSERT_STATES("IWISRSS"); /* the oldest that is overdue goes before one that waits */
    jobs[5].started_us = jobs[6].started_us = fake_now_us;
    finish(&jobs[4]);
    ASSERT_STATES("IRISISS");
    finish(&jobs[1]);
    ASSERT_STATES("IIISISR"); /* with none waiting, the newest */

    fake_end(jobs[5].execution);
    job_give_back(&jobs[5]);
    ASSERT_STATES("IIISIWR");
    job_cancel(&jobs[6]);
    finish(&jobs[5]);
    ASSERT_STATES("IIISIII"); /* its answer has come */
    assert_false(scheduler_is_idle(scheduler));
    job_cancel(&jobs[3]);
    assert_int_equal(overflow.done_count, 5);
    assert_int_equal(fake_run_count, 0);
    scheduler_close(scheduler);
    uv_run(&world.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&world.loop), 0);
}

static size_t refusal_count;

static struct execution *refuse_to_start(struct executor *executor, struct job *job)
{
    (void)executor, (void)job;
    refusal_count++;
    return NULL;
}

TEST(a_lone_job_waits_for_no_backlog_and_a_full_overflow_is_asked_once)
{
    enum { BACKLOG = 1000 };
    static const struct job_handlers handlers = {.on_done = count_done};
    static struct job jobs[BACKLOG + 1];
    struct job *lone = &jobs[BACKLOG];
    assert_int_equal(uv_loop_init(&world.loop), 0);
    scheduler_init(&world.scheduler, &world.loop, 1);
    world.executor = overflow.executor = fake_executor(false);
    overflow.executor.start = refuse_to_start;
    for (struct job *job = jobs; job <= lone; job++) {
        *job = (struct job){.handlers = &handlers,
                            .executor = &world.executor,
                            .overflow = &overflow.executor,
                            .request = &request,
                            .client_id = job == lone,
                            .goes_first = job != lone};
        scheduler_submit(&world.scheduler, job);
    }
    assert_uint_in_range(refusal_count, 1, BACKLOG);
    finish(&jobs[0]);
    finish(&jobs[BACKLOG - 1]);
    assert_int_equal(lone->state, JOB_RUNNING);

    /* A client that joins a job far back in the backlog does not wait for the backlog either. */
    job_add_client(&jobs[1], 2);
    finish(lone);
    finish(&jobs[BACKLOG - 2]);
    assert_int_equal(jobs[1].state, JOB_RUNNING);

    for (struct job *job = jobs; job <= lone; job++)
        job_cancel(job);
    scheduler_close(&world.scheduler);
    uv_run(&world.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&world.loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_gets_its_turn_and_one_end_in_any_order_of_events),
        cmocka_unit_test(waiting_jobs_overflow_and_a_free_slot_takes_them_back),
        cmocka_unit_test(a_lone_job_waits_for_no_backlog_and_a_full_overflow_is_asked_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
