/* How long a child process lives, when a thread other than the first has started it. */
#include "proto/platform/process.h"
#include "tests/unit/unit.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct start {
    const char *script;
    struct process child;
    int error;
};

static void *start_script(void *argument)
{
    struct start *start = argument;
    const char *const words[] = {"/bin/sh", "-c", start->script};
    start->error =
        process_start(&start->child, &(struct process_spec){.arguments = strings_over(words, 3)});
    return NULL;
}

static struct start start_on_a_thread_that_ends(const char *script)
{
    struct start start = {.script = script, .error = -1};
    pthread_t thread;
    if (pthread_create(&thread, NULL, start_script, &start) == 0)
        pthread_join(thread, NULL);
    return start;
}

TEST(a_child_outlives_the_thread_that_started_it)
{
    struct start start = start_on_a_thread_that_ends("sleep 0.2; exit 7");
    assert_int_equal(start.error, 0);
    while (!process_wait(&start.child, 100))
        continue;
    struct arena arena = {0};
    const struct process_end end = process_finish(&start.child, &arena);
    assert_int_equal(end.crash, 0);
    assert_int_equal(end.status, 7);
    arena_close(&arena);
}

/* The child inherits a pipe, which therefore closes only when the child has ended. */
TEST(such_a_child_does_not_outlive_its_process)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t parent = fork();
    if (parent == 0)
        _exit(start_on_a_thread_that_ends("exec sleep 120").error == 0 ? raise(SIGKILL) : 1);
    close(ends[1]);
    int status = 0;
    assert_int_equal(waitpid(parent, &status, 0), parent);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 60000), 1);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_outlives_the_thread_that_started_it),
        cmocka_unit_test(such_a_child_does_not_outlive_its_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
