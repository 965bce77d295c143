#include "proto/message.h"
#include "tests/unit/unit.h"

TEST(no_part_of_a_module_is_a_success)
{
    struct result result = {0};
    for (size_t size = 0; size < sizeof tiny_module; size++) {
        assert_false(result_succeed(&result, PRODUCT_MODULE,
                                    (struct slice){(const char *)tiny_module, size}));
        assert_int_equal(result.artifact.size, 0);
        assert_non_null(result.cause);
    }
    assert_true(result_succeed(&result, PRODUCT_MODULE, SLICE_OVER(tiny_module)));
}

TEST(a_bare_header_is_a_success_only_from_assembly)
{
    const struct slice header = {(const char *)tiny_module, 20};
    struct result result = {0};
    assert_true(result_succeed(&result, PRODUCT_ASSEMBLED, header));
    assert_false(result_succeed(&result, PRODUCT_MODULE, header));
}

TEST(a_reply_survives_the_wire_and_no_part_of_it_is_taken)
{
    struct arena arena = {0};
    struct reply sent = {.result = {.diagnostics = SLICE("warning"), .warnings = 1},
                         .origin = REPLY_HIT};
    result_succeed(&sent.result, PRODUCT_MODULE, SLICE_OVER(tiny_module));
    struct buf bytes = {0};
    message_put_reply(&bytes, 7, &sent);

    struct frame frame;
    for (size_t size = 0; size < bytes.size; size++)
        assert_int_equal(frame_take(&(struct slice){bytes.data, size}, &frame), FRAME_INCOMPLETE);
    assert_int_equal(frame_take(&(struct slice){bytes.data, bytes.size}, &frame), FRAME_READY);
    struct reply got;
    for (size_t size = 0; size < frame.payload.size; size++)
        assert_false(message_get_reply((struct slice){frame.payload.data, size}, &arena, &got));
    assert_true(message_get_reply(frame.payload, &arena, &got));
    assert_int_equal(message_get_id(frame.payload), 7);
    assert_int_equal(got.origin, REPLY_HIT);
    assert_true(slice_equal(got.result.artifact, sent.result.artifact));
    assert_true(slice_equal(got.result.diagnostics, sent.result.diagnostics));
    buf_close(&bytes);
    arena_close(&arena);
}

TEST(a_record_keeps_the_time_beyond_the_start_up_to_within_a_step)
{
    enum { START_UP_US = 300000 };
    struct arena arena = {0};
    for (uint64_t own_us = 500; own_us < 100000000; own_us *= 3) {
        struct result result = {0};
        result_succeed(&result, PRODUCT_MODULE, SLICE_OVER(tiny_module));
        result_set_plain_time(&result, START_UP_US + own_us, START_UP_US);
        struct buf record = {0};
        result_encode_record(&record, &result);
        assert_true(result_decode_record(&arena, buf_slice(&record), result.artifact, &result));
        assert_int_equal(result.exit_status, 0);
        assert_uint_in_range(result.plain_us - result_start_up_us(&result), own_us * 96 / 100,
                             own_us + 1);
        buf_close(&record);
    }
    arena_close(&arena);
}

TEST(a_passing_failure_is_never_read_from_a_record)
{
    struct arena arena = {0};
    for (enum outcome outcome = OUTCOME_ERROR; outcome <= OUTCOME_NEEDS_INCLUDE; outcome++) {
        struct buf record = {0};
        struct result result = {.outcome = outcome};
        result_encode_record(&record, &result);
        assert_int_equal(result_decode_record(&arena, buf_slice(&record), SLICE(""), &result),
                         outcome <= OUTCOME_INVALID);
        buf_close(&record);
    }
    arena_close(&arena);
}

TEST(a_frame_past_the_limit_is_refused_by_its_header)
{
    struct frame frame;
    assert_int_equal(frame_take(&SLICE("\xff\xff\xff\xff\x01"), &frame), FRAME_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_part_of_a_module_is_a_success),
        cmocka_unit_test(a_bare_header_is_a_success_only_from_assembly),
        cmocka_unit_test(a_reply_survives_the_wire_and_no_part_of_it_is_taken),
        cmocka_unit_test(a_record_keeps_the_time_beyond_the_start_up_to_within_a_step),
        cmocka_unit_test(a_passing_failure_is_never_read_from_a_record),
        cmocka_unit_test(a_frame_past_the_limit_is_refused_by_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
