#include "client/exec/run.h"

#include "client/exec/captured_run.h"
#include "client/exec/compiler_process.h"
#include "client/exec/disk_inputs.h"
#include "client/exec/passthrough.h"
#include "client/includes/graph.h"
#include "proto/platform/clock.h"

#include <string.h>

struct run {
    const struct setup *setup;
    bool is_as_typed;
    struct fork_offer offer;
    struct compiler_process process;
    struct captured_run captured;
    struct passthrough passthrough;
    /* Its `cause` is set only if the temporary files could not be made. */
    struct result launch_failure;
    bool can_repeat;
    bool is_retry;
    bool zeroes_heap;
    bool uses_copy; /* compile a copy of the inputs, because one changed during a run */
};

/*
 * Returns whether an input is under /dev/fd or /proc. Such a path leads to a different file in a
 * fork server's child.
 */
static bool names_own_process(const struct request *request)
{
    for (size_t i = 0; i < request->files.count; i++) {
        const char *path = graph_source(request, i)->path;
        if (path != NULL && (text_after(path, "/dev/fd/") || text_after(path, "/proc/")))
            return true;
    }
    return false;
}

static struct compiler_command command_for(struct task *task)
{
    struct run *run = task->run;
    struct compiler_command command = {.limits = task->request.limits};
    if (run->is_as_typed) {
        command.spec = passthrough_prepare(&run->passthrough, task);
        return command;
    }
    command.spec = captured_run_command(&run->captured, task, run->setup->program);
    for (size_t i = 0; i < run->captured.outputs.count; i++) {
        if (run->captured.outputs.items[i] != NULL)
            VEC_PUSH(&task->arena, &command.files, run->captured.outputs.items[i]);
    }
    VEC_PUSH(&task->arena, &command.files, run->captured.depfile);
    /*
     * The offer is used only once. A retry is then a plain run, which a fault of the fork server
     * cannot affect.
     */
    if (!names_own_process(&task->request))
        command.offer = run->offer;
    run->offer = (struct fork_offer){0};
    return command;
}

static void launch(struct task *task)
{
    struct run *run = task->run;
    const int error = run->is_as_typed
                          ? 0
                          : captured_run_prepare(&run->captured, task, run->setup, run->uses_copy);
    if (error != 0) {
        /* OUTCOME_UNSUPPORTED reruns the command as typed, which needs no temporary files. */
        result_fail(&run->launch_failure, task->typed != NULL ? OUTCOME_UNSUPPORTED : OUTCOME_FAULT,
                    arena_printf(&task->arena,
                                 "cannot make temporary files for the compiler (TMPDIR): %s",
                                 strerror(error)));
        return;
    }
    struct compiler_command command = command_for(task);
    if (run->zeroes_heap)
        setup_add_zeroed_heap(&task->arena, &command.spec.environment,
                              run->is_as_typed ? HEAP_USUAL_PAGES : HEAP_HUGE_PAGES);
    compiler_process_start(&run->process, &task->arena, &command);
}

void run_start(struct task *task, const struct setup *setup, struct fork_offer offer)
{
    task->run = ARENA_NEW(&task->arena, struct run, 1);
    task->run->setup = setup;
    task->run->offer = offer;
    task->run->is_as_typed = task_is_passthrough(task);
    /* A command that reads a stream uses it up, and so cannot be run twice. */
    task->run->can_repeat = !task->run->is_as_typed || !passthrough_reads_stream(task->typed);
    task->run->zeroes_heap = task->run->can_repeat && task->compiler->reads_unwritten_heap;
    task->unscanned = (struct strings){0};
    launch(task);
}

struct handle run_handle(const struct task *task)
{
    return task->run->launch_failure.cause == NULL ? compiler_process_handle(&task->run->process)
                                                   : (struct handle){0};
}

static void note_fork_outcome(struct task *task, enum fork_outcome outcome)
{
    /* A difference is not the fork server's fault if an input changed between the two runs. */
    if (outcome != FORK_UNUSED &&
        (!fork_outcome_is_difference(outcome) || disk_inputs_are_unchanged(task)))
        task->fork_outcome = outcome;
}

/* Sets `result` from the ended compiler. Returns false if the compiler has been started again. */
static bool collect(struct task *task, struct result *result)
{
    struct run *run = task->run;
    const struct process_end end = run->process.end;
    const char *limit = run->process.limit;
    note_fork_outcome(task, run->process.fork_outcome);
    *result = run->is_as_typed ? passthrough_finish(&run->passthrough, task, run->setup, &end)
                               : captured_run_finish(&run->captured, task, &end);
    result->compile_us = clock_now_us() - run->process.started_us;
    result->cpu_us = end.cpu_us;
    result_set_plain_time(result, end.cpu_us + end.spared_us, end.spared_us);
    if (task->compiler->reads_unwritten_heap && !run->zeroes_heap && !run->is_as_typed &&
        end.crash == 0)
        result->uncached = "the compiler crashes on a zeroed heap";
    if (limit != NULL) {
        result_fail(result, OUTCOME_LIMIT, limit);
        return true;
    }
    if (run->captured.has_read_changed_input && !task->request.is_typed) {
        run->uses_copy = true;
        task->unscanned = (struct strings){0};
    } else if (end.crash != 0 && run->zeroes_heap && !fork_call_was_killed(end.crash)) {
        run->zeroes_heap = false;
        run->is_retry = true;
    } else if (end.crash != 0 && !run->is_retry && run->can_repeat) {
        run->is_retry = true;
    } else {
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
    if (run->launch_failure.cause == NULL && !compiler_process_poll(&run->process))
        return false;
    if (run->launch_failure.cause != NULL) {
        *result = run->launch_failure;
    } else if (run->process.launch_error != 0) {
        result_fail(result, OUTCOME_FAULT,
                    arena_printf(&task->arena, "cannot run %s: %s",
                                 run->process.command.spec.arguments.items[0],
                                 strerror(run->process.launch_error)));
    } else if (!collect(task, result)) {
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
        compiler_process_cancel(&task->run->process);
    captured_run_close(&task->run->captured);
    task->run = NULL;
}
