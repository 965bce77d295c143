/* The C API against a real daemon. It is run in a folder, and with a cache, of its own. */
#include "shaderd.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_SIZE = 100, THREAD_COUNT = 4, ROUNDS = 200, SPIRV_MAGIC = 0x07230203 };

static const char text[] =
    "#version 450\n#include \"value.glsl\"\n"
    "layout(binding = 0) buffer B { uint b; };\nvoid main() { b = VALUE; }\n";

static shaderd_request *request_for(uint32_t value)
{
    char header[64];
    const int size = snprintf(header, sizeof header, "#define VALUE %uu\n", value);
    shaderd_request *request = shaderd_request_new_text("memory/a.comp", text, sizeof text - 1);
    shaderd_request_add_header(request, "memory/value.glsl", header, (size_t)size);
    shaderd_request_add_flag(request, "-O");
    return request;
}

static bool holds_word(const shaderd_result *result, uint32_t word)
{
    for (size_t i = 0; i < shaderd_result_size(result) / sizeof word; i++) {
        if (shaderd_result_code(result)[i] == word)
            return true;
    }
    return false;
}

static shaderd_result *compile_once(shaderd_request *request)
{
    shaderd_session *session = shaderd_session_open();
    shaderd_result *result = shaderd_compile(session, request);
    shaderd_request_free(request);
    shaderd_session_close(session);
    return result;
}

static void assert_fails(shaderd_request *request, shaderd_status status, const char *words)
{
    shaderd_result *result = compile_once(request);
    assert_int_equal(shaderd_result_status(result), status);
    assert_null(shaderd_result_code(result));
    assert_non_null(strstr(shaderd_result_messages(result), words));
    shaderd_result_free(result);
}

TEST(text_compiles_and_then_is_cached)
{
    for (int round = 0; round < 2; round++) {
        shaderd_result *result = compile_once(request_for(123456));
        assert_string_equal(shaderd_result_messages(result), "");
        assert_true(holds_word(result, SPIRV_MAGIC) && holds_word(result, 123456));
        assert_int_equal(shaderd_result_was_cached(result), round);
        assert_string_equal(shaderd_result_input(result, 1), "memory/value.glsl");
        assert_null(shaderd_result_input(result, 2));
        shaderd_result_free(result);
    }
}

TEST(a_file_is_read_afresh_by_each_compile)
{
    shaderd_session *session = shaderd_session_open();
    shaderd_request *request = shaderd_request_new_file("reloaded.comp");
    shaderd_request_define(request, "TEN", "10");
    for (uint32_t value = 70001; value < 70004; value++) {
        FILE *file = fopen("reloaded.comp", "w");
        fprintf(file, "#version 450\nbuffer B { uint b; };\nvoid main() { b = %u * TEN; }\n",
                value);
        fclose(file);
        shaderd_request_add_flag(request, "-fauto-bind-uniforms");
        shaderd_result *result = shaderd_compile(session, request);
        assert_true(holds_word(result, value * 10));
        shaderd_result_free(result);
    }
    shaderd_request_free(request);
    shaderd_session_close(session);
}

TEST(each_failure_has_its_status_and_its_cause)
{
    assert_fails(shaderd_request_new_file("absent.comp"), SHADERD_SYSTEM_ERROR, "No such file");
    assert_fails(shaderd_request_new_text("a.comp", text, sizeof text - 1), SHADERD_COMPILE_ERROR,
                 "value.glsl");
    assert_fails(shaderd_request_new_text("a.glsl", "#version 450\n", 13), SHADERD_BAD_REQUEST,
                 "stage");
    shaderd_request *request = request_for(1);
    shaderd_request_add_flag(request, "--fast");
    assert_fails(request, SHADERD_BAD_REQUEST, "--fast");
}

TEST(a_bad_setting_changes_nothing)
{
    shaderd_session *session = shaderd_session_open();
    assert_non_null(shaderd_session_set(session, "SHADERD_TIMEOUT", "soon"));
    assert_non_null(shaderd_session_set(session, "SHADERD_NOTHING", "1"));
    assert_null(shaderd_session_set(session, "SHADERD_RECACHE", "1"));
    shaderd_request *request = request_for(123456);
    shaderd_result *result = shaderd_compile(session, request);
    assert_int_equal(shaderd_result_status(result), SHADERD_OK);
    assert_false(shaderd_result_was_cached(result));
    shaderd_result_free(result);
    shaderd_request_free(request);
    shaderd_session_close(session);
}

/* Sets `*right` to the number of results that hold their own request's value. */
static void *run_batch(void *right)
{
    shaderd_request *requests[BATCH_SIZE];
    shaderd_result *results[BATCH_SIZE];
    for (uint32_t i = 0; i < BATCH_SIZE; i++)
        requests[i] = request_for(500000 + i % 8);
    shaderd_session *session = shaderd_session_open();
    const size_t failures = shaderd_compile_batch(session, requests, BATCH_SIZE, results);
    for (uint32_t i = 0; i < BATCH_SIZE; i++) {
        *(size_t *)right += failures == 0 && holds_word(results[i], 500000 + i % 8);
        shaderd_result_free(results[i]);
        shaderd_request_free(requests[i]);
    }
    shaderd_session_close(session);
    return NULL;
}

TEST(threads_run_batches_in_sessions_of_their_own)
{
    pthread_t threads[THREAD_COUNT];
    size_t right[THREAD_COUNT] = {0};
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_batch, &right[i]), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(right[i], BATCH_SIZE);
    }
}

/* Whether the session answers each of several requests with that request's own module. */
static bool answers_rightly(shaderd_session *session, uint32_t value)
{
    bool is_right = true;
    for (int round = 0; round < ROUNDS; round++) {
        shaderd_request *request = request_for(value);
        shaderd_result *result = shaderd_compile(session, request);
        is_right &= holds_word(result, value);
        shaderd_result_free(result);
        shaderd_request_free(request);
    }
    return is_right;
}

static bool has_succeeded(pid_t child)
{
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

/* With `nests`, the child is the first process of a new PID namespace, and so has pid 1. */
static bool works_across_fork(bool nests)
{
    shaderd_session *session = shaderd_session_open();
    bool is_right = answers_rightly(session, 500001);
    const pid_t child = fork();
    if (child == 0 && nests) {
        const pid_t inner = unshare(CLONE_NEWPID) == 0 ? fork() : -1;
        if (inner != 0)
            _exit(inner < 0 || !has_succeeded(inner));
    }
    if (child == 0)
        _exit(!answers_rightly(session, 500002));
    is_right &= answers_rightly(session, 500001);
    is_right &= has_succeeded(child);
    shaderd_session_close(session);
    return is_right;
}

TEST(a_parent_and_its_child_get_their_own_modules)
{
    assert_true(works_across_fork(false));
}

TEST(a_child_that_closes_the_session_leaves_the_parents_alone)
{
    shaderd_session *session = shaderd_session_open();
    assert_true(answers_rightly(session, 500001));
    const pid_t child = fork();
    if (child == 0) {
        shaderd_session_close(session);
        _exit(0);
    }
    assert_true(has_succeeded(child) && answers_rightly(session, 500002));
    shaderd_session_close(session);
}

TEST(a_descriptor_that_the_program_reused_is_left_alone)
{
    for (int compiles_again = 0; compiles_again < 2; compiles_again++) {
        int ends[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
        const int next_fd = dup(ends[0]);
        close(next_fd);
        shaderd_session *session = shaderd_session_open();
        assert_true(answers_rightly(session, 500001));
        assert_int_not_equal(fcntl(next_fd, F_GETFD), -1);
        dup2(ends[0], next_fd);
        shutdown(ends[1], SHUT_WR);
        assert_true(!compiles_again || answers_rightly(session, 500002));
        shaderd_session_close(session);
        assert_int_equal(read(ends[1], (char[1]){0}, 1), -1);
        assert_int_equal(close(next_fd) | close(ends[0]) | close(ends[1]), 0);
    }
}

TEST(a_flag_of_glslcs_is_refused_if_the_session_names_a_glslang)
{
    shaderd_session *session = shaderd_session_open();
    assert_null(shaderd_session_set(session, "toolchain", "glslangValidator"));
    shaderd_request *request = request_for(1);
    shaderd_request_add_flag(request, "-Werror");
    shaderd_result *result = shaderd_compile(session, request);
    assert_int_equal(shaderd_result_status(result), SHADERD_BAD_REQUEST);
    assert_non_null(strstr(shaderd_result_messages(result), "is a glslang"));
    shaderd_result_free(result);
    shaderd_request_free(request);
    shaderd_session_close(session);
}

TEST(a_flag_of_glslcs_still_works_with_a_glslang_in_the_environment)
{
    assert_int_equal(setenv("SHADERD_TOOLCHAIN", "glslangValidator", 1), 0);
    shaderd_session *session = shaderd_session_open();
    assert_int_equal(unsetenv("SHADERD_TOOLCHAIN"), 0);
    assert_true(answers_rightly(session, 1));
    shaderd_session_close(session);
}

/* Polls for up to a minute. */
static shaderd_result *await(shaderd_job *job)
{
    shaderd_result *result = NULL;
    for (int polls = 0; (result = shaderd_job_poll(job)) == NULL; polls++) {
        assert_true(polls < 60000);
        usleep(1000);
    }
    return result;
}

static shaderd_job *submit(shaderd_session *session, shaderd_request *request)
{
    shaderd_job *job = shaderd_submit(session, request);
    shaderd_request_free(request);
    return job;
}

static void assert_job_gives(shaderd_job *job, uint32_t value)
{
    shaderd_result *result = await(job);
    assert_true(holds_word(result, value));
    assert_null(shaderd_result_searched_path(result, 0));
    shaderd_result_free(result);
}

/* It takes minutes to optimize. */
static shaderd_request *slow_request(void)
{
    shaderd_request *request = shaderd_request_new_file("slow-optimizer.comp");
    shaderd_request_add_flag(request, "-O");
    return request;
}

TEST(a_slow_job_holds_up_no_other_and_gives_up_its_slot_when_cancelled)
{
    shaderd_session *session = shaderd_session_open();
    assert_null(shaderd_session_set(session, "SHADERD_JOBS", "1"));
    assert_true(answers_rightly(session, 600001));
    shaderd_job *slow = submit(session, slow_request());
    shaderd_job *behind = submit(session, request_for(600002));
    assert_job_gives(submit(session, request_for(600001)), 600001);
    assert_true(answers_rightly(session, 600001));
    assert_null(shaderd_job_poll(slow));
    assert_null(shaderd_job_poll(behind));
    shaderd_job_cancel(slow);
    assert_job_gives(behind, 600002);

    slow = submit(session, slow_request());
    assert_null(shaderd_job_poll(slow));
    shaderd_session_close(session);
    shaderd_result *result = shaderd_job_poll(slow);
    assert_int_equal(shaderd_result_status(result), SHADERD_SYSTEM_ERROR);
    shaderd_result_free(result);
}

TEST(each_job_gets_its_own_module_in_any_order_of_calls)
{
    enum { VALUE_COUNT = 6 };
    uint64_t seed = random_seed();
    shaderd_session *session = shaderd_session_open();
    shaderd_job *jobs[BATCH_SIZE] = {0};
    for (int round = 0; round < 4 * BATCH_SIZE; round++) {
        const size_t i = round < BATCH_SIZE ? (size_t)round : random_below(&seed, BATCH_SIZE);
        const uint32_t value = 700000 + (uint32_t)i % VALUE_COUNT;
        if (jobs[i] == NULL) {
            jobs[i] = submit(session, request_for(value));
            continue;
        }
        if (random_below(&seed, 2) == 0)
            shaderd_job_cancel(jobs[i]);
        else
            assert_job_gives(jobs[i], value);
        jobs[i] = NULL;
    }
    for (size_t i = 0; i < BATCH_SIZE; i++)
        shaderd_job_cancel(jobs[i]);
    shaderd_session_close(session);
}

TEST(a_failure_lists_where_its_includes_were_looked_for)
{
    static const char source[] = "#version 450\n#include \"found.h\"\nvoid main() {}\n";
    static const char header[] = "#include \"gone.h\"\n#include <angled.h>\n";
    shaderd_request *request = shaderd_request_new_text("src/a.comp", source, sizeof source - 1);
    shaderd_request_add_header(request, "one/found.h", header, sizeof header - 1);
    shaderd_request_add_flag(request, "-Ione");
    shaderd_request_add_flag(request, "-Itwo");
    shaderd_result *result = compile_once(request);
    assert_int_equal(shaderd_result_status(result), SHADERD_COMPILE_ERROR);
    static const char *const paths[] = {"one/angled.h", "one/found.h",  "one/gone.h",
                                        "src/found.h",  "two/angled.h", "two/gone.h"};
    size_t i = 0;
    for (; i < sizeof paths / sizeof *paths; i++)
        assert_string_equal(shaderd_result_searched_path(result, i), paths[i]);
    assert_null(shaderd_result_searched_path(result, i));
    shaderd_result_free(result);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--as-pid-1") == 0)
        _exit(getpid() != 1 || !works_across_fork(true));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_compiles_and_then_is_cached),
        cmocka_unit_test(a_file_is_read_afresh_by_each_compile),
        cmocka_unit_test(each_failure_has_its_status_and_its_cause),
        cmocka_unit_test(a_bad_setting_changes_nothing),
        cmocka_unit_test(threads_run_batches_in_sessions_of_their_own),
        cmocka_unit_test(a_parent_and_its_child_get_their_own_modules),
        cmocka_unit_test(a_child_that_closes_the_session_leaves_the_parents_alone),
        cmocka_unit_test(a_descriptor_that_the_program_reused_is_left_alone),
        cmocka_unit_test(a_flag_of_glslcs_is_refused_if_the_session_names_a_glslang),
        cmocka_unit_test(a_flag_of_glslcs_still_works_with_a_glslang_in_the_environment),
        cmocka_unit_test(each_job_gets_its_own_module_in_any_order_of_calls),
        cmocka_unit_test(a_failure_lists_where_its_includes_were_looked_for),
        cmocka_unit_test(a_slow_job_holds_up_no_other_and_gives_up_its_slot_when_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
