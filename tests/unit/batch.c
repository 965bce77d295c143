/* The parts of a batch: its flow control, its failover, and its supervision of compilers. */
#include "client/compilers/glslc/glslc.h"
#include "client/exec/failover.h"
#include "client/exec/running_compilers.h"
#include "tests/unit/unit.h"

enum { TASK_COUNT = 300, MANY_DESCRIPTORS = 1024 };

static struct task tasks[TASK_COUNT];

/* Returns how many requests are open once the window is full. */
static size_t fill(struct request_window *window, enum route_kind route)
{
    while (request_window_has_room(window, route))
        request_window_add(window, &tasks[window->open_count]);
    return window->open_count;
}

TEST(the_width_follows_the_route_the_daemon_the_caller_and_the_descriptors)
{
    struct request_window window;
    request_window_init(&window, 200, MANY_DESCRIPTORS);
    window.compiler_count = 3;
    window.wanted_width = 100;
    assert_int_equal(fill(&window, ROUTE_DIRECT), 3);
    assert_int_equal(fill(&window, ROUTE_SHARED), 100);
    window.wanted_width = TASK_COUNT;
    assert_int_equal(fill(&window, ROUTE_SHARED), 200);
    request_window_close(&window);

    request_window_init(&window, 0, 20);
    window.wanted_width = 100;
    assert_int_equal(fill(&window, ROUTE_PRIVATE), 2);
    request_window_close(&window);
    request_window_init(&window, 0, 0);
    assert_int_equal(fill(&window, ROUTE_SHARED), 1);
    request_window_close(&window);
}

TEST(an_id_stands_for_one_task_and_is_used_again_without_its_cancellation)
{
    struct request_window window;
    request_window_init(&window, 3, MANY_DESCRIPTORS);
    fill(&window, ROUTE_SHARED);
    window.by_id.items[1].is_cancelled = true;
    assert_true(request_window_remove(&window, &tasks[1]));
    assert_null(request_window_task(&window, 1));
    assert_null(request_window_task(&window, 3));
    request_window_add(&window, &tasks[7]);
    assert_ptr_equal(request_window_task(&window, 1), &tasks[7]);
    assert_false(request_window_remove(&window, &tasks[7]));
    request_window_close(&window);
}

TEST(a_failed_task_goes_to_the_spare_route_and_three_in_a_row_end_the_shared_one)
{
    struct setup setup;
    setup_init(&setup);
    struct route route;
    route_init(&route, &setup);
    struct failover failover;
    failover_init(&failover, &route);
    assert_int_equal(failover_take_fault(&failover), FAULT_SET_TASK_ASIDE);
    assert_int_equal(failover_take_fault(&failover), FAULT_SET_TASK_ASIDE);
    failover_take_reply(&failover);
    assert_int_equal(failover_take_fault(&failover), FAULT_SET_TASK_ASIDE);
    assert_true(failover_takes_new_tasks(&failover));

    assert_true(failover_switch(&failover));
    assert_int_equal(failover.route->kind, ROUTE_PRIVATE);
    assert_false(failover_takes_new_tasks(&failover));
    assert_int_equal(failover_take_fault(&failover), FAULT_GIVE_UP_ROUTE);
    failover_take_reply(&failover);

    assert_false(failover_switch(&failover));
    assert_ptr_equal(failover.route, &route);
    assert_int_equal(failover_take_fault(&failover), FAULT_SET_TASK_ASIDE);
    assert_int_equal(failover_take_fault(&failover), FAULT_GIVE_UP_ROUTE);
    failover_close(&failover);
    setup_close(&setup);
}

TEST(a_typed_command_is_watched_until_it_ends_and_never_runs_twice)
{
    struct setup setup;
    setup_init(&setup);
    assert_null(setup_choose(&setup, &glslc_compiler, "/bin/sh"));
    const char *const words[] = {"-c", "echo wrong >&2; exit 1"};
    const struct slice no_input = SLICE("");
    const struct typed_command typed = {
        .program = "/bin/sh", .arguments = strings_over(words, 2), .input = &no_input};
    struct task task;
    task_init(&task, &setup);
    task.typed = &typed;
    task_pass_through(&task, "it is a test");
    struct request_window window;
    request_window_init(&window, 0, MANY_DESCRIPTORS);
    request_window_add(&window, &task);

    struct other_handles handles;
    struct result result;
    assert_int_equal(running_compilers_watch(&window, &handles), -1);
    assert_true(running_compilers_start(&task, &setup, (struct fork_offer){0}, "", &result));
    do
        assert_uint_in_range(running_compilers_watch(&window, &handles), 1,
                             LIMIT_CHECK_INTERVAL_MS);
    while (running_compilers_next_ended(&window, &(size_t){0}, &result) != &task);
    assert_int_equal(running_compilers_watch(&window, &handles), -1);

    result = (struct result){0};
    assert_false(running_compilers_start(&task, &setup, (struct fork_offer){0}, "", &result));
    assert_true(slice_equal(result.diagnostics, SLICE("wrong\n")));
    request_window_close(&window);
    task_close(&task);
    setup_close(&setup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_width_follows_the_route_the_daemon_the_caller_and_the_descriptors),
        cmocka_unit_test(an_id_stands_for_one_task_and_is_used_again_without_its_cancellation),
        cmocka_unit_test(
            a_failed_task_goes_to_the_spare_route_and_three_in_a_row_end_the_shared_one),
        cmocka_unit_test(a_typed_command_is_watched_until_it_ends_and_never_runs_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
