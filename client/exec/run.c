#include "client/exec/run.h"

#include "client/exec/captured_run.h"
#include "client/exec/passthrough.h"
#include "proto/platform/clock.h"

#include <string.h>

enum { SUSPENDED_US = 2000000 };

struct run {
    const struct setup *setup;
    bool is_as_typed;
    struct process process;
    struct captured_run captured;
    struct passthrough passthrough;
    struct result first;          /* of a request that is being run a second time, as typed */
    struct result launch_failure; /* its cause is null if the compiler started */
    uint64_t polled_us;
    bool is_retry;
    bool uses_copy; /* of the inputs, because one changed under the compiler */
};

/* The one place where a client starts a real compiler as its child. */
static void launch(struct task *task)
{
    struct run *run = task->run;
    const char *program = run->is_as_typed ? task->typed->program : run->setup->program;
    int error = run->is_as_typed
                    ? 0
                    : captured_run_prepare(&run->captured, task, run->setup, run->uses_copy);
    if (error != 0) {
        /* The typed command needs no temporary files. */
        result_fail(&run->launch_failure, task->typed != NULL ? OUTCOME_UNSUPPORTED : OUTCOME_FAULT,
                    arena_printf(&task->arena,
                                 "cannot make temporary files for the compiler (TMPDIR): %s",
                                 strerror(error)));
        return;
    }
    const struct process_spec spec = run->is_as_typed
                                         ? passthrough_prepare(&run->passthrough, task)
                                         : captured_run_command(&run->captured, task, program);
    error = process_start(&run->process, &spec);
    if (error != 0)
        result_fail(&run->launch_failure, OUTCOME_FAULT,
                    arena_printf(&task->arena, "cannot run %s: %s", program, strerror(error)));
}

void run_start(struct task *task, const struct setup *setup)
{
    task->run = ARENA_NEW(&task->arena, struct run, 1);
    task->run->setup = setup;
    task->run->is_as_typed = task_is_passthrough(task);
    task->unscanned = (struct strings){0};
    launch(task);
}

struct handle run_exit(const struct task *task)
{
    return task->run->launch_failure.cause == NULL ? task->run->process.exit : (struct handle){0};
}

static struct result judge(struct task *task, const struct process_end *end)
{
    struct run *run = task->run;
    if (!run->is_as_typed)
        return captured_run_finish(&run->captured, task, end);
    struct result result = passthrough_finish(&run->passthrough, task, run->setup, end);
    if (task_is_passthrough(task))
        return result;
    if (result.outcome == OUTCOME_SUCCESS) {
        result = run->first;
        captured_run_adopt_output(task, &result);
    } else {
        result.uncached = EXTERNAL_SHOWS_COMMAND;
    }
    return result;
}

/* Whether the typed command's files can be read back, and then written again as on a hit. */
static bool can_adopt_output(const struct task *task)
{
    return task->request.command_line != NULL && task->typed != NULL &&
           !passthrough_reads_stream(task->typed) &&
           stamp_kind(stamp_of_path(task->request.output_name)) != FILE_SPECIAL;
}

/* Returns false if the compiler has been started again. */
static bool collect(struct task *task, const char *limit, struct result *result)
{
    struct run *run = task->run;
    const struct process_end end = process_finish(&run->process, &task->arena);
    *result = judge(task, &end);
    result->compile_us = clock_now_us() - run->process.started_us;
    result->plain_us = result->cpu_us = end.cpu_us;
    if (limit != NULL)
        result_fail(result, OUTCOME_LIMIT, limit);
    /* A typed command may have used up its standard input, and so is not run twice. */
    if (limit != NULL || run->is_as_typed)
        return true;
    const bool shows_own_command = captured_run_shows_own_command(&run->captured, task, result);
    if (run->captured.has_read_changed_input && !task->request.is_typed) {
        run->uses_copy = true;
        task->unscanned = (struct strings){0};
    } else if (shows_own_command && can_adopt_output(task)) {
        run->first = *result;
        run->is_as_typed = true;
    } else if (end.crash != 0 && !run->is_retry) {
        run->is_retry = true;
    } else {
        if (shows_own_command)
            result_fail(result, OUTCOME_UNSUPPORTED, EXTERNAL_SHOWS_COMMAND);
        return true;
    }
    captured_run_close(&run->captured);
    launch(task);
    return false;
}

bool run_poll(struct task *task, struct result *result)
{
    struct run *run = task->run;
    *result = (struct result){0};
    if (run->launch_failure.cause != NULL) {
        *result = run->launch_failure;
    } else {
        /* A long gap means that we were suspended, and the compiler with us. */
        const uint64_t now_us = clock_now_us();
        if (run->polled_us != 0 && now_us - run->polled_us > SUSPENDED_US)
            run->process.started_us += now_us - run->polled_us;
        run->polled_us = now_us;
        const bool has_ended = process_wait(&run->process, 0);
        const char *limit = has_ended ? NULL
                                      : limits_check(&task->arena, task->request.limits,
                                                     run->process.id, run->process.started_us);
        if ((!has_ended && limit == NULL) || !collect(task, limit, result))
            return false;
    }
    captured_run_close(&run->captured);
    task->run = NULL;
    return true;
}

void run_cancel(struct task *task)
{
    if (task->run == NULL)
        return;
    if (task->run->launch_failure.cause == NULL)
        process_finish(&task->run->process, &task->arena);
    captured_run_close(&task->run->captured);
    task->run = NULL;
}
