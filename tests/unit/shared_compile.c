/* Shared compiles, under seeded orders of events, with the real scheduler and fake executors. */
#include "daemon/request/shared_compile.h"
#include "tests/unit/fake_executor.h"

enum {
    WAITER_COUNT = 10,
    SOURCE_COUNT = 3, /* the even ones are compiled by workers, the odd ones by clients */
    TIMEOUT_MS = 1000,
    EVENT_COUNT = 50000,
};

/* A request, from a client of its own. */
struct client {
    struct compile_waiter waiter;
    struct executor executor;
    bool is_waiting;
    bool is_owner;
    bool is_suspended;
    bool was_told_to_run;
};

static struct {
    uv_loop_t loop;
    struct services daemon;
    struct toolchain toolchain;
    struct client clients[WAITER_COUNT];
    const struct request *ending; /* the request whose compile is giving its result */
    size_t answers[REPLY_UNCACHED + 1];
    size_t retries;
} world;

static const struct client *const clients_end = world.clients + WAITER_COUNT;

static const struct keyed_request *keyed_of(const struct request *request)
{
    return CONTAINER_OF(mem_unconst(request), struct keyed_request, request);
}

static bool are_identical(const struct keyed_request *a, const struct keyed_request *b)
{
    return hash_equal(a->keys.plain, b->keys.plain) &&
           a->request.limits.timeout_ms == b->request.limits.timeout_ms;
}

static bool may_share(const struct keyed_request *keyed)
{
    return !keyed->is_nested && keyed->request.uncached == NULL;
}

static void stop_waiting(struct client *client)
{
    assert_null(client->waiter.shared);
    client->is_waiting = false;
    keyed_request_release(client->waiter.keyed);
}

static void wait_for_compile(struct client *client)
{
    client->was_told_to_run = client->is_suspended = false;
    client->is_owner = !shared_compile_join(&client->waiter);
    if (client->is_owner)
        shared_compile_start(&client->waiter);
}

static void on_client_run(struct compile_waiter *waiter)
{
    struct client *client = CONTAINER_OF(waiter, struct client, waiter);
    assert_true(client->is_waiting && client->is_owner && !client->is_suspended);
    assert_int_equal(waiter->keyed->mode, MODE_EXTERNAL);
    assert_false(client->was_told_to_run);
    client->was_told_to_run = true;
}

/* What a request that did not run the compile may be given. */
static void check_joined_result(const struct keyed_request *keyed, const struct result *result)
{
    assert_true(may_share(keyed));
    assert_null(result->uncached);
    assert_true(result_is_lasting(result) || keyed->mode == MODE_RESIDENT);
    if (world.ending == NULL)
        return;
    const struct keyed_request *compiled = keyed_of(world.ending);
    assert_true(are_identical(keyed, compiled));
    if (result->diagnostics.size > 0 || !result_is_lasting(result))
        assert_true(hash_equal(keyed->keys.spelled, compiled->keys.spelled));
}

static void on_completed(struct compile_waiter *waiter, const struct completion *completion)
{
    struct client *client = CONTAINER_OF(waiter, struct client, waiter);
    assert_true(client->is_waiting);
    if (completion == NULL) {
        assert_false(client->is_owner);
        world.retries++;
        wait_for_compile(client);
        return;
    }
    const struct reply *reply = &completion->reply;
    assert_int_equal(reply->origin != REPLY_JOINED, client->is_owner);
    assert_int_equal(reply->origin == REPLY_UNCACHED, reply->result.uncached != NULL);
    assert_true(world.ending != NULL || reply->result.outcome == OUTCOME_LIMIT);
    if (!client->is_owner)
        check_joined_result(waiter->keyed, &reply->result);
    else if (waiter->keyed->request.uncached != NULL)
        assert_int_equal(reply->origin, REPLY_UNCACHED);
    world.answers[reply->origin]++;
    stop_waiting(client);
}

static void ask(struct client *client, uint64_t *seed)
{
    const uint8_t source = (uint8_t)random_below(seed, SOURCE_COUNT);
    const uint8_t spelling = (uint8_t)random_below(seed, 2);
    struct keyed_request *keyed = MEM_NEW(struct keyed_request);
    *keyed = (struct keyed_request){
        .daemon = &world.daemon,
        .request = {.source_name = "a.comp", .product = PRODUCT_MODULE},
        .toolchain = &world.toolchain,
        .mode = source % 2 == 0 ? MODE_RESIDENT : MODE_EXTERNAL,
        .keys = {.plain = {{source}}, .spelled = {{source, spelling, 1}}},
        .references = 1,
    };
    keyed->is_nested = random_below(seed, 12) == 0;
    keyed->request.uncached = random_below(seed, 12) == 0 ? "it is not to be cached" : NULL;
    keyed->request.limits.timeout_ms = TIMEOUT_MS + (random_below(seed, 6) == 0);
    world.toolchain.references++;
    *client = (struct client){
        .waiter = {.keyed = keyed,
                   .client_executor = &client->executor,
                   .on_client_run = on_client_run,
                   .on_completed = on_completed},
        .executor = fake_executor(true),
        .is_waiting = true,
    };
    wait_for_compile(client);
}

static void finish_a_job(uint64_t *seed)
{
    const struct scheduler *scheduler = &world.daemon.scheduler;
    struct list *link = scheduler->running.next;
    for (size_t skipped = random_below(seed, scheduler->running_count); skipped > 0; skipped--)
        link = link->next;
    struct job *job = CONTAINER_OF(link, struct job, link);
    struct result result = {.outcome = OUTCOME_CRASH};
    const size_t kind = random_below(seed, 4);
    if (kind == 0)
        result = (struct result){.outcome = OUTCOME_ERROR, .diagnostics = SLICE("a.comp: error")};
    else if (kind > 1)
        result_succeed(&result, PRODUCT_MODULE, SLICE_OVER(tiny_module));
    result.uncached = random_below(seed, 8) == 0 ? "an input changed meanwhile" : NULL;
    world.ending = job->request;
    fake_end(job->execution);
    job_finish(job, &result);
    world.ending = NULL;
}

static void leave(struct client *client, enum leave_reason reason)
{
    const size_t jobs = world.daemon.scheduler.running_count + world.daemon.scheduler.waiting_count;
    bool is_alone = true;
    for (struct client *other = world.clients; other < clients_end; other++)
        is_alone &= other == client || other->waiter.shared != client->waiter.shared;
    client->is_waiting = false;
    shared_compile_leave(&client->waiter, reason);
    if (is_alone && reason == LEAVE_CANCELLED)
        assert_int_equal(
            world.daemon.scheduler.running_count + world.daemon.scheduler.waiting_count, jobs - 1);
    stop_waiting(client);
}

static void cause_event(uint64_t *seed)
{
    struct client *client = &world.clients[random_below(seed, WAITER_COUNT)];
    const size_t event = random_below(seed, 8);
    if (event == 0) {
        fake_clock_advance(&world.daemon.scheduler, random_below(seed, TIMEOUT_MS / 2));
    } else if (event == 1 && world.daemon.scheduler.running_count > 0) {
        finish_a_job(seed);
    } else if (!client->is_waiting) {
        ask(client, seed);
    } else if (event == 2) {
        leave(client, random_below(seed, 2) == 0 ? LEAVE_CANCELLED : LEAVE_ANSWERED);
    } else if (event == 3) {
        client->is_suspended = !client->is_suspended;
        shared_compile_set_suspended(&client->waiter, client->is_suspended);
    }
}

static void check_pair(const struct client *a, const struct client *b)
{
    const struct keyed_request *keyed = a->waiter.keyed;
    const bool could_share =
        are_identical(keyed, b->waiter.keyed) && may_share(keyed) && may_share(b->waiter.keyed);
    if (a->waiter.shared != b->waiter.shared) {
        /* Only a client that has been stopped keeps a compile to itself. */
        assert_false(could_share && keyed->mode == MODE_RESIDENT);
        return;
    }
    assert_true(could_share);
    assert_false(a->is_owner && b->is_owner);
    assert_false(a->is_owner && a->is_suspended && keyed->mode == MODE_EXTERNAL);
}

static void check_invariants(void)
{
    for (struct client *client = world.clients; client < clients_end; client++) {
        assert_int_equal(client->waiter.shared != NULL, client->is_waiting);
        if (!client->is_waiting)
            continue;
        bool has_owner = client->is_owner;
        for (struct client *other = world.clients; other < clients_end; other++) {
            if (other == client || !other->is_waiting)
                continue;
            check_pair(client, other);
            has_owner |= other->is_owner && other->waiter.shared == client->waiter.shared;
        }
        assert_true(has_owner || client->waiter.keyed->mode == MODE_RESIDENT);
    }
    assert_int_equal(fake_run_count, world.daemon.scheduler.running_count);
}

static void start_daemon(void)
{
    struct settings settings;
    settings_init(&settings);
    assert_int_equal(uv_loop_init(&world.loop), 0);
    services_init(&world.daemon, &world.loop, NULL, &settings);
    settings_close(&settings);
    scheduler_set_limit(&world.daemon.scheduler, 2);
    world.daemon.workers.executor = fake_executor(false);
    world.toolchain.references = 1;
}

TEST(each_request_gets_one_result_that_is_right_for_it_in_any_order_of_events)
{
    uint64_t seed = random_seed();
    start_daemon();
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        cause_event(&seed);
        check_invariants();
    }
    assert_true(world.answers[REPLY_COMPILED] > 0 && world.answers[REPLY_UNCACHED] > 0);
    assert_true(world.answers[REPLY_JOINED] > 0 && world.retries > 0);

    for (struct client *client = world.clients; client < clients_end; client++) {
        if (client->is_waiting)
            leave(client, LEAVE_CANCELLED);
    }
    while (world.daemon.scheduler.running_count > 0)
        finish_a_job(&seed);
    assert_int_equal(world.daemon.shared_compiles.count, 0);
    assert_int_equal(world.toolchain.references, 1); /* every request has been freed */
    services_close(&world.daemon);
    uv_run(&world.loop, UV_RUN_DEFAULT);
    services_free(&world.daemon);
    assert_int_equal(uv_loop_close(&world.loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_request_gets_one_result_that_is_right_for_it_in_any_order_of_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
