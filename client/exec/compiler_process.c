#include "client/exec/compiler_process.h"

#include "client/exec/compiler_exit.h"
#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "proto/platform/log.h"

enum {
    SUSPENDED_US = 2000000,
    /* Memory use is not checked before this time, by which a small shader has been compiled. */
    FIRST_MEMORY_CHECK_US = 10000,
    /* How long a fork server that is known to be ready may take to start the compiler. */
    SERVER_PATIENCE_US = 1000000,
};

static void start_plain(struct compiler_process *process)
{
    process->attempt_started_us = clock_now_us();
    process->launch_error = process_start(&process->plain, &process->command.spec);
    process->phase = process->launch_error == 0 ? PHASE_PLAIN : PHASE_ENDED;
    if (process->phase == PHASE_PLAIN)
        process_cap_memory(&process->plain, process->command.limits.max_memory);
}

static bool start_call(struct compiler_process *process, uint64_t patience_us)
{
    process->attempt_started_us = clock_now_us();
    process->call_deadline_us = process->attempt_started_us + patience_us;
    return fork_call_start(&process->call, process->command.offer.address, &process->command.spec);
}

void compiler_process_start(struct compiler_process *process, struct arena *arena,
                            const struct compiler_command *command)
{
    *process = (struct compiler_process){
        .started_us = clock_now_us(), .arena = arena, .command = *command, .phase = PHASE_SERVED};
    if (command->offer.address == NULL || command->offer.needs_check ||
        !start_call(process, SERVER_PATIENCE_US))
        start_plain(process);
}

struct handle compiler_process_handle(const struct compiler_process *process)
{
    if (process->phase == PHASE_ENDED)
        return (struct handle){0};
    return process->phase == PHASE_PLAIN ? process->plain.exit : process->call.connection;
}

static const char *check_limits(const struct compiler_process *process, uint32_t id)
{
    const bool is_new = clock_now_us() - process->attempt_started_us < FIRST_MEMORY_CHECK_US;
    return limits_check(process->arena, process->command.limits, is_new ? 0 : id,
                        process->attempt_started_us);
}

/*
 * Polls the call to the fork server, and returns false while the call is still running. Sets
 * `served` if the compiler in the server exited or crashed by itself, and was not killed.
 */
static bool poll_call(struct compiler_process *process, const struct process_end **served)
{
    struct fork_call *call = &process->call;
    if (!fork_call_poll(call)) {
        if (call->process_id == 0 && clock_now_us() > process->call_deadline_us)
            process->fork_outcome = FORK_LATE;
        else if (check_limits(process, call->process_id) == NULL)
            return false;
    }
    struct process_end *end = ARENA_NEW(process->arena, struct process_end, 1);
    if (fork_call_finish(call, process->arena, end) && !fork_call_was_killed(end->crash))
        *served = end;
    return true;
}

/* Returns how the server's run differs from the plain run, or `if_equal` if it does not. */
static enum fork_outcome compare(const struct process_end *served, const struct process_end *plain,
                                 enum fork_outcome if_equal)
{
    if (served->crash != plain->crash || served->status != plain->status)
        return FORK_OTHER_STATUS;
    if (!slice_equal(served->output, plain->output) || !slice_equal(served->errors, plain->errors))
        return FORK_OTHER_MESSAGES;
    return if_equal;
}

static void poll_served(struct compiler_process *process)
{
    const struct process_end *served = NULL;
    if (!poll_call(process, &served))
        return;
    if (served != NULL && compiler_exit_is_clean(served)) {
        process->end = *served;
        log_printf("%s ran in a fork server", process->command.spec.arguments.items[0]);
        process->fork_outcome = FORK_SERVED;
        process->phase = PHASE_ENDED;
    } else {
        process->served_failure = served;
        start_plain(process);
    }
}

/* Puts back the plain run's files, and returns whether the server's run wrote the same bytes. */
static bool restore_files(const struct compiler_process *process)
{
    bool were_equal = true;
    for (size_t i = 0; i < process->command.files.count; i++) {
        const char *path = process->command.files.items[i];
        if (!file_holds(path, process->plain_files[i])) {
            file_write(path, process->plain_files[i], NULL);
            were_equal = false;
        }
    }
    return were_equal;
}

/*
 * Repeats the plain run in the server, to compare the two. The server runs exactly the same
 * command, because a module can hold its command line.
 */
static void start_check(struct compiler_process *process)
{
    const struct strings *files = &process->command.files;
    process->plain_files = ARENA_NEW(process->arena, struct slice, files->count);
    for (size_t i = 0; i < files->count; i++) {
        if (file_read(process->arena, files->items[i], LIMIT_OUTPUT_SIZE,
                      &process->plain_files[i]) != 0)
            return;
    }
    for (size_t i = 0; i < files->count; i++)
        file_write(files->items[i], SLICE(""), NULL);
    /*
     * A server that is not ready yet was started along with the plain run, and has had the same
     * start-up work to do. It should be nearly ready, so the client waits only half of the plain
     * run's time for it to accept the call. If it does not, the comparison is left out.
     */
    const uint64_t plain_us = clock_now_us() - process->started_us;
    if (start_call(process, process->command.offer.is_ready ? SERVER_PATIENCE_US : plain_us / 2))
        process->phase = PHASE_CHECK;
    else
        restore_files(process);
}

static void poll_plain(struct compiler_process *process)
{
    if (!process_wait(&process->plain, 0)) {
        process->limit = check_limits(process, process->plain.id);
        if (process->limit == NULL)
            return;
    }
    process->end = process_finish(&process->plain, process->arena);
    process->phase = PHASE_ENDED;
    /*
     * Compare only after a plain run that exited normally. A compiler that crashes may act
     * differently on the server's heap, so a difference would not show that the server is wrong.
     */
    if (process->limit != NULL || process->end.crash != 0 || process->end.status < 0)
        return;
    if (process->served_failure != NULL)
        process->fork_outcome = compare(process->served_failure, &process->end, FORK_UNUSED);
    else if (process->command.offer.needs_check && compiler_exit_is_clean(&process->end))
        start_check(process);
}

static void poll_check(struct compiler_process *process)
{
    const struct process_end *served = NULL;
    if (!poll_call(process, &served))
        return;
    const bool has_same_files = restore_files(process);
    if (served != NULL)
        process->fork_outcome =
            compare(served, &process->end, has_same_files ? FORK_CONFIRMED : FORK_OTHER_FILES);
    process->phase = PHASE_ENDED;
}

bool compiler_process_poll(struct compiler_process *process)
{
    /*
     * A long gap between polls means that this process and the compiler were both suspended, as by
     * Ctrl-Z. That time does not count towards the time limit.
     */
    const uint64_t now_us = clock_now_us();
    if (process->polled_us != 0 && now_us - process->polled_us > SUSPENDED_US) {
        process->started_us += now_us - process->polled_us;
        process->attempt_started_us += now_us - process->polled_us;
    }
    process->polled_us = now_us;

    if (process->phase == PHASE_SERVED)
        poll_served(process);
    else if (process->phase == PHASE_PLAIN)
        poll_plain(process);
    else if (process->phase == PHASE_CHECK)
        poll_check(process);
    return process->phase == PHASE_ENDED;
}

void compiler_process_cancel(struct compiler_process *process)
{
    if (process->phase == PHASE_PLAIN)
        process_finish(&process->plain, process->arena);
    else if (process->phase != PHASE_ENDED)
        fork_call_finish(&process->call, process->arena, &process->end);
    if (process->phase == PHASE_CHECK)
        restore_files(process);
    process->phase = PHASE_ENDED;
}
