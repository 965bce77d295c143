#include "client/exec/running_compilers.h"

#include "client/exec/run.h"

/* How often to poll a compiler that has no handle to wait on. */
enum { POLL_MS = 5 };

bool running_compilers_start(struct task *task, const struct setup *setup, struct fork_offer offer,
                             const char *problem, struct result *result)
{
    if (task->typed_result != NULL) {
        *result = *task->typed_result;
        return false;
    }
    if (!task_is_passthrough(task) && setup->program == NULL) {
        *result = (struct result){0};
        result_fail(result, OUTCOME_FAULT, arena_text(&task->arena, problem));
        return false;
    }
    run_start(task, setup, offer);
    return true;
}

int running_compilers_watch(const struct request_window *window, struct other_handles *handles)
{
    size_t count = 0;
    handles->count = 0;
    for (size_t id = 0; id < window->by_id.count; id++) {
        const struct task *task = request_window_task(window, id);
        if (task == NULL || task->run == NULL)
            continue;
        const struct handle handle = run_handle(task);
        if (handle_is_open(handle) && handles->count < COUNT_OF(handles->items))
            handles->items[handles->count++] = handle;
        count++;
    }
    if (count == 0)
        return -1;
    return handles->count == count ? LIMIT_CHECK_INTERVAL_MS : POLL_MS;
}

struct task *running_compilers_next_ended(const struct request_window *window, size_t *next_id,
                                          struct result *result)
{
    while (*next_id < window->by_id.count) {
        struct task *task = request_window_task(window, (*next_id)++);
        if (task == NULL || task->run == NULL || !run_poll(task, result))
            continue;
        if (task_is_passthrough(task))
            *(task->typed_result = ARENA_NEW(&task->arena, struct result, 1)) = *result;
        return task;
    }
    return NULL;
}
