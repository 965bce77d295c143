/* When a resident worker may stand in for its executable, and how many such workers there may be.
 */
#include "daemon/request/checked_worker.h"
#include "daemon/executors/worker_executor.h"
#include "tests/unit/unit.h"

#include <string.h>

static const char *plain_flags[] = {"-O", "value"};
static const struct identity toolchain = {.id = "one", .has_checked_worker = true};
static const struct result made = {.outcome = OUTCOME_SUCCESS, .artifact = {"made", 4}};
static const struct result rejected = {.outcome = OUTCOME_ERROR, .diagnostics = {"no", 2}};

static struct self_checks self_checks;
static struct checked_workers workers;
static struct request request;
static struct checked_compile compile;

static int set_up(void **state)
{
    (void)state;
    self_checks_init(&self_checks, NULL);
    workers = (struct checked_workers){.self_checks = &self_checks};
    compile = (struct checked_compile){0};
    request = (struct request){.dialect = DIALECT_SPIRV_OPT,
                               .source_name = "a.spv",
                               .flags = strings_over(plain_flags, COUNT_OF(plain_flags))};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    checked_compile_close(&compile);
    checked_workers_close(&workers);
    self_checks_close(&self_checks);
    return 0;
}

static bool goes_to_worker(void)
{
    checked_compile_close(&compile);
    return checked_compile_start(&compile, &workers, &toolchain, &request);
}

/* Runs one compile on the worker, and returns whether the executable had to run after it. */
static bool run_both(const struct result *from_worker, const struct result *from_executable)
{
    assert_true(goes_to_worker());
    if (!checked_compile_needs_executable(&compile, from_worker))
        return false;
    checked_compile_compare(&compile, from_executable);
    return true;
}

static void each_set_of_option_names_is_compared_once(void **state)
{
    (void)state;
    assert_false(goes_to_worker());
    assert_true(run_both(&made, &made));
    assert_false(run_both(&made, &made));
    request.flags = strings_over((const char *[]){"-O", "other value"}, 2);
    assert_false(run_both(&made, &made));
    request.flags = strings_over((const char *[]){"-O", "-g"}, 2);
    assert_true(run_both(&made, &(struct result){.outcome = OUTCOME_CRASH}));
    assert_true(run_both(&made, &made));
    assert_null(checked_workers_refusal(&workers, &toolchain));

    size_t compared_count = 0;
    for (size_t i = 0; i < 1000; i++)
        compared_count += run_both(&made, &made);
    assert_uint_in_range(compared_count, 4, 20);
}

static void any_difference_ends_the_use_of_the_worker(void **state)
{
    struct include_step step = {0, 1};
    const struct {
        struct result result;
        const char *named;
    } differences[] = {
        {rejected, "exit status"},
        {{.outcome = OUTCOME_SUCCESS, .artifact = SLICE("else")}, "files"},
        {{.outcome = OUTCOME_SUCCESS, .artifact = made.artifact, .printed = SLICE("x")},
         "messages"},
        {{.outcome = OUTCOME_SUCCESS, .artifact = made.artifact, .trace = {&step, 1, 1}},
         "included"},
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        assert_false(goes_to_worker());
        assert_true(run_both(&made, &differences[i].result));
        assert_false(compile.has_all_candidates);
        assert_non_null(
            strstr(checked_workers_refusal(&workers, &toolchain), differences[i].named));
        assert_false(goes_to_worker());
        tear_down(state);
        set_up(state);
    }
}

static void a_failure_is_always_the_executables(void **state)
{
    (void)state;
    request.is_scan_partial = true;
    assert_true(run_both(&rejected, &rejected));
    assert_true(compile.has_all_candidates);
    assert_true(run_both(&rejected, &made));
    assert_false(compile.has_all_candidates);
    const struct result searched = {.outcome = OUTCOME_UNSUPPORTED, .would_succeed = true};
    assert_true(run_both(&searched, &made));
    assert_true(compile.has_all_candidates);
    assert_true(run_both(&searched, &rejected));
    assert_false(compile.has_all_candidates);
    assert_true(run_both(&(struct result){.outcome = OUTCOME_UNSUPPORTED}, &made));
    assert_false(compile.has_all_candidates);
    assert_false(run_both(&(struct result){.outcome = OUTCOME_NEEDS_INCLUDE}, NULL));
    assert_true(run_both(&(struct result){.outcome = OUTCOME_CRASH}, &made));
    assert_false(compile.has_all_candidates);
    assert_true(run_both(&(struct result){.outcome = OUTCOME_FAULT, .cause = "no start"}, &made));
    assert_string_equal(checked_workers_refusal(&workers, &toolchain), "no start");
}

static void a_worker_that_keeps_crashing_is_given_up(void **state)
{
    (void)state;
    const struct result crash = {.outcome = OUTCOME_CRASH};
    assert_false(goes_to_worker());
    const struct result *const harmless[][2] = {{&crash, &made},  {&crash, &made}, {&made, &made},
                                                {&crash, &crash}, {&crash, &made}, {&crash, &made}};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_true(run_both(harmless[i][0], harmless[i][1]));
    assert_null(checked_workers_refusal(&workers, &toolchain));
    assert_true(run_both(&crash, &made));
    assert_false(goes_to_worker());
}

static void large_workers_keep_at_most_half_of_the_memory(void **state)
{
    (void)state;
    assert_int_equal(worker_executor_busy_limit(4ULL << 30, 256 << 20), 8);
    assert_int_equal(worker_executor_busy_limit(256 << 20, 256 << 20), 1);
    assert_true(worker_executor_busy_limit(256 << 20, 0) == SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_set_of_option_names_is_compared_once, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(any_difference_ends_the_use_of_the_worker, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_failure_is_always_the_executables, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_worker_that_keeps_crashing_is_given_up, set_up,
                                        tear_down),
        cmocka_unit_test(large_workers_keep_at_most_half_of_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
