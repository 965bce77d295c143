/* The look-up's state machine, on a fake clock, transfer pool and back end. */
#include "cache/remote/lookup.h"
#include "cache/remote/envelope.h"
#include "tests/unit/unit.h"

#include <string.h>

enum { REQUEST_COUNT = 40, ROUND_COUNT = 100, LONG_MS = 100 };

/* What the fake remote does with a request's keys. */
enum answer { HIT, MARKER_AND_HIT, MISS, LONE_MARKER, DENIAL, FAILURE, DAMAGE, ANSWER_COUNT };
enum progress { UNUSED, WAITING, FINISHED, DELIVERED };

struct fake_request {
    struct lookup lookup;
    enum answer answer;
    struct transfer *transfer;
    enum progress progress; /* of the transfer */
    bool is_deferred;
    bool is_cancelled;
    bool is_hit;
    unsigned get_count;
    unsigned slow_count;
    unsigned end_count;
};

static struct {
    struct lookups lookups;
    struct fake_request requests[REQUEST_COUNT];
    size_t count;
    struct fake_request *running;
    uint64_t now_ms;
    bool is_ticking;
    unsigned errors;
    unsigned denials;
} world;

static uint64_t now_ms(const struct lookups *lookups)
{
    (void)lookups;
    return world.now_ms;
}

static void submit(struct lookups *lookups, struct transfer *transfer)
{
    (void)lookups;
    world.requests[world.count - 1].transfer = transfer;
    world.requests[world.count - 1].progress = WAITING;
}

static void drop_waiting(struct lookups *lookups)
{
    (void)lookups;
    for (size_t i = 0; i < world.count; i++) {
        if (world.requests[i].progress == WAITING)
            world.requests[i].progress = FINISHED;
    }
}

static void start_ticking(struct lookups *lookups)
{
    (void)lookups;
    world.is_ticking = true;
}

static struct remote_keys keys_of(const struct fake_request *request)
{
    const unsigned char number = (unsigned char)(request - world.requests);
    return (struct remote_keys){.plain = {{0, number}}, .spelled = {{1, number}}};
}

static enum backend_status get(struct backend *backend, struct backend_call *call)
{
    (void)backend;
    const enum answer answer = world.running->answer;
    const struct remote_keys keys = keys_of(world.running);
    const bool is_spelled = world.running->get_count++ > 0;
    const struct sha256 *key = is_spelled ? &keys.spelled : &keys.plain;
    assert_string_equal(call->name, hash_hex(call->arena, SLICE_OVER(*key)));
    if (answer == MISS || (answer == LONE_MARKER && is_spelled))
        return BACKEND_ABSENT;
    if (answer == DENIAL)
        return BACKEND_DENIED;
    if (answer == FAILURE) {
        call->cause = "it failed";
        return BACKEND_FAILED;
    }
    const bool is_marker = !is_spelled && (answer == MARKER_AND_HIT || answer == LONE_MARKER);
    const struct entry entry = {.record = is_marker ? SLICE("") : SLICE_OVER(keys)};
    call->body = envelope_encode(call->arena, key, &entry);
    call->body.size -= answer == DAMAGE;
    return BACKEND_DONE;
}

static void on_slow(struct lookup *lookup)
{
    struct fake_request *request = CONTAINER_OF(lookup, struct fake_request, lookup);
    assert_true(request->is_deferred && !request->is_cancelled);
    assert_int_equal(request->slow_count++ + request->end_count, 0);
}

static void on_end(struct lookup *lookup, const struct entry *entry)
{
    struct fake_request *request = CONTAINER_OF(lookup, struct fake_request, lookup);
    const struct remote_keys keys = keys_of(request);
    assert_false(request->is_cancelled);
    assert_int_equal(request->end_count++, 0);
    assert_true(entry == NULL || slice_equal(entry->record, SLICE_OVER(keys)));
    request->is_hit = entry != NULL;
}

static void on_error(struct remote_observer *observer, const char *cause)
{
    (void)observer, (void)cause;
    world.errors++;
}

static void on_denial(struct remote_observer *observer)
{
    (void)observer;
    world.denials++;
}

static void reset(void)
{
    static const struct lookup_driver driver = {now_ms, submit, drop_waiting, start_ticking};
    static struct remote_observer observer = {.on_error = on_error, .on_denial = on_denial};
    memset(&world, 0, sizeof world);
    world.now_ms = 1000;
    lookups_init(&world.lookups, &driver, &observer);
}

static struct fake_request *start(enum answer answer)
{
    struct fake_request *request = &world.requests[world.count++];
    *request =
        (struct fake_request){.lookup = {.on_slow = on_slow, .on_end = on_end}, .answer = answer};
    const struct remote_keys keys = keys_of(request);
    request->is_deferred = lookup_start(&world.lookups, &request->lookup, &keys, false);
    return request;
}

/* Runs the request's transfer if it waits, or delivers it if it has finished. */
static void step(struct fake_request *request, uint64_t latency_ms)
{
    if (request->progress == WAITING) {
        world.running = request;
        request->transfer->run(request->transfer, &(struct backend){.get = get});
        request->transfer->duration_us = latency_ms * 1000;
        request->progress = FINISHED;
    } else if (request->progress == FINISHED) {
        request->progress = DELIVERED;
        request->transfer->done(request->transfer);
    }
}

static struct fake_request *finish(struct fake_request *request, uint64_t latency_ms)
{
    step(request, latency_ms);
    step(request, latency_ms);
    return request;
}

static void pass_time(uint64_t duration_ms)
{
    for (uint64_t i = 0; i < duration_ms; i += LOOKUP_TICK_MS) {
        world.now_ms += LOOKUP_TICK_MS;
        world.is_ticking = world.is_ticking && lookups_tick(&world.lookups);
    }
}

TEST(a_silent_remote_defers_a_compile_briefly_and_may_still_hit)
{
    reset();
    struct fake_request *request = start(HIT);
    assert_true(request->is_deferred);
    pass_time(20);
    assert_int_equal(request->slow_count, 0);
    pass_time(10);
    assert_int_equal(request->slow_count, 1);
    assert_false(world.is_ticking);
    assert_true(finish(request, 30)->is_hit);
}

TEST(a_remote_that_misses_defers_nothing_until_it_hits_again)
{
    reset();
    for (size_t i = 0; i < 10; i++)
        finish(start(MISS), 1);
    assert_false(finish(start(HIT), 1)->is_deferred);
    for (size_t i = 0; i < 5; i++)
        finish(start(HIT), 1);
    assert_true(finish(start(HIT), 1)->is_deferred);
}

TEST(a_slow_remote_defers_only_while_hits_stream_in)
{
    reset();
    finish(start(HIT), 200);
    pass_time(10);
    assert_true(finish(start(HIT), 200)->is_deferred);
    pass_time(20);
    assert_false(finish(start(HIT), 200)->is_deferred);
}

TEST(four_errors_drop_what_waits_and_pause_lookups_for_a_second)
{
    reset();
    struct fake_request *waiting = start(HIT);
    for (size_t i = 0; i < 4; i++)
        finish(start(FAILURE), 1);
    finish(waiting, 1);
    assert_true(waiting->end_count == 1 && waiting->get_count == 0);
    pass_time(998);
    assert_int_equal(start(HIT)->progress, UNUSED);
    pass_time(2);
    assert_true(finish(start(HIT), 1)->is_hit);
}

TEST(a_cancelled_lookup_asks_nothing)
{
    reset();
    struct fake_request *request = start(HIT);
    lookup_cancel(&request->lookup);
    assert_int_equal(finish(request, 1)->get_count, 0);
}

static void random_event(uint64_t *seed, size_t answer_count)
{
    const size_t choice = random_below(seed, 10);
    if (choice < 2 || world.count == 0) {
        start((enum answer)random_below(seed, answer_count));
        return;
    }
    struct fake_request *request = &world.requests[random_below(seed, world.count)];
    if (choice == 2) {
        pass_time(random_below(seed, 12));
    } else if (choice == 3) {
        request->is_cancelled = request->end_count == 0;
        lookup_cancel(&request->lookup);
    } else {
        step(request, random_below(seed, 20));
    }
}

static void check_round(void)
{
    unsigned hits = 0;
    unsigned errors = 0;
    unsigned denials = 0;
    pass_time(LONG_MS);
    assert_false(world.is_ticking);
    for (struct fake_request *r = world.requests; r < world.requests + world.count; r++) {
        /* No compile stays deferred, even if the remote never answers. */
        assert_true(!r->is_deferred || r->is_cancelled || r->slow_count + r->end_count > 0);
        finish(r, 1);
        const bool was_found = r->get_count > 0 && r->answer <= MARKER_AND_HIT;
        assert_int_equal(r->end_count, r->progress != UNUSED && !r->is_cancelled);
        assert_int_equal(r->is_hit, was_found && !r->is_cancelled);
        hits += was_found;
        errors += r->get_count > 0 && r->answer >= FAILURE;
        denials += r->get_count > 0 && r->answer == DENIAL;
    }
    assert_int_equal(world.lookups.hits, hits);
    assert_int_equal(world.errors, errors);
    assert_int_equal(world.denials, denials);
}

TEST(in_any_order_of_events_each_lookup_ends_once_with_its_own_entry)
{
    uint64_t seed = random_seed();
    for (size_t round = 0; round < ROUND_COUNT; round++) {
        reset();
        const size_t answer_count = 1 + random_below(&seed, ANSWER_COUNT);
        while (world.count < REQUEST_COUNT)
            random_event(&seed, answer_count);
        check_round();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silent_remote_defers_a_compile_briefly_and_may_still_hit),
        cmocka_unit_test(a_remote_that_misses_defers_nothing_until_it_hits_again),
        cmocka_unit_test(a_slow_remote_defers_only_while_hits_stream_in),
        cmocka_unit_test(four_errors_drop_what_waits_and_pause_lookups_for_a_second),
        cmocka_unit_test(a_cancelled_lookup_asks_nothing),
        cmocka_unit_test(in_any_order_of_events_each_lookup_ends_once_with_its_own_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
