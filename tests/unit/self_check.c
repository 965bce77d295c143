/* Self-checks: when they compare a result, and what they take back from a real store. */
#include "daemon/self_check.h"
#include "proto/platform/file.h"
#include "tests/unit/unit.h"

/* Returns how many results go unchecked before the next check. */
static uint32_t next_gap(struct check_schedule *schedule)
{
    uint32_t gap = 0;
    while (!check_schedule_take(schedule))
        gap++;
    return gap;
}

TEST(checks_come_often_at_first_and_rarely_later)
{
    struct check_schedule schedule = {.needs_proof = true, .gap = 8, .last_gap = 100};
    assert_int_equal(next_gap(&schedule), 0);
    assert_int_equal(next_gap(&schedule), 0);
    check_schedule_pass(&schedule);
    const uint32_t usual_gaps[] = {8, 16, 32, 64, 100, 100, 100};
    for (size_t i = 0; i < COUNT_OF(usual_gaps); i++)
        assert_uint_in_range(next_gap(&schedule), usual_gaps[i] / 2, usual_gaps[i] * 3 / 2);
    check_schedule_repeat(&schedule);
    assert_int_equal(next_gap(&schedule), 0);
    assert_uint_in_range(next_gap(&schedule), 50, 150);
}

static struct store store;

static void store_from(struct self_check *check, unsigned char number)
{
    const struct hash key = {{number}};
    assert_true(store_put(&store, SLICE_OVER(key), &(struct entry){.record = SLICE("result")}));
    self_check_note(check, (struct stored_result){.key = key});
}

static bool is_stored(unsigned char number)
{
    const struct hash key = {{number}};
    struct arena arena = {0};
    struct entry entry;
    const bool is_found =
        store_get(&store, &arena, SLICE_OVER(key), &entry) && entry.record.size > 0;
    arena_close(&arena);
    return is_found;
}

TEST(a_difference_takes_back_the_results_of_that_source_and_all_copies)
{
    char folder[] = "/tmp/shaderd-unit-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct arena arena = {0};
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    store_init(&store, &loop, arena_printf(&arena, "%s/cache.db", folder), 1 << 30);
    struct self_checks checks;
    self_checks_init(&checks, &store);
    struct self_check *wrong = self_checks_get(&checks, SOURCE_FORK_SERVER, "a");
    struct self_check *other = self_checks_get(&checks, SOURCE_FORK_SERVER, "b");
    struct self_check *copies = self_checks_get(&checks, SOURCE_DEDUPLICATION, "a");
    assert_ptr_equal(wrong, self_checks_get(&checks, SOURCE_FORK_SERVER, "a"));

    store_from(wrong, 1);
    check_schedule_pass(&wrong->schedule);
    store_from(wrong, 2);
    store_from(other, 3);
    store_from(copies, 4);
    self_check_retire(other, "it does not start");
    assert_true(is_stored(1) && is_stored(2) && is_stored(3) && is_stored(4));

    self_check_fail(wrong, "it differed");
    self_check_fail(wrong, "it differed again");
    assert_false(is_stored(1) || is_stored(2) || is_stored(4));
    assert_true(is_stored(3));
    assert_non_null(text_after(wrong->failure, "it differed; 2 earlier results left the cache"));
    assert_int_equal(wrong->taken_back_count, 2);
    assert_string_equal(other->failure, "it does not start");
    assert_null(copies->failure);

    self_checks_close(&checks);
    store_close(&store);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    file_remove_tree(folder);
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_come_often_at_first_and_rarely_later),
        cmocka_unit_test(a_difference_takes_back_the_results_of_that_source_and_all_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
