/* The backoff and the moving average, which retries and the queue's estimates share. */
#include "proto/platform/backoff.h"
#include "proto/base/moving_average.h"
#include "tests/unit/unit.h"

TEST(delays_double_up_to_the_longest_until_a_success)
{
    const struct backoff_range range = {.first_ms = 500, .longest_ms = 3000};
    const uint64_t expected_ms[] = {500, 1000, 2000, 3000, 3000};
    struct backoff backoff = {0};
    for (size_t i = 0; i < sizeof expected_ms / sizeof expected_ms[0]; i++) {
        assert_int_equal(backoff_next_ms(&backoff, range), expected_ms[i]);
        assert_int_equal(backoff_is_at_longest(&backoff, range), i >= 3);
    }
    backoff_reset(&backoff);
    assert_int_equal(backoff_next_ms(&backoff, range), 500);
}

TEST(sleeping_gives_up_after_the_longest_delay)
{
    struct backoff backoff = {0};
    assert_true(backoff_sleep(&backoff));
    while (!backoff_is_at_longest(&backoff, BACKOFF_FOR_RESOURCES))
        backoff_next_ms(&backoff, BACKOFF_FOR_RESOURCES);
    assert_false(backoff_sleep(&backoff));
}

TEST(an_average_moves_by_its_share_in_either_direction)
{
    assert_int_equal(moving_average_us(1000, 2000, 4), 1250);
    assert_int_equal(moving_average_us(2000, 1000, 8), 1875);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delays_double_up_to_the_longest_until_a_success),
        cmocka_unit_test(sleeping_gives_up_after_the_longest_delay),
        cmocka_unit_test(an_average_moves_by_its_share_in_either_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
