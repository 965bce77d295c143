#include "client/exec/follow_up.h"

#include "client/includes/graph.h"

enum { MAX_MISSED_INCLUDES = 1000 };

static bool can_pass_through(const struct task *task)
{
    return task->typed != NULL && task->typed->program != NULL && !task_is_passthrough(task);
}

/*
 * Adds the include that the worker asked for to the scan of the including file. Returns false
 * instead if the command should run as typed.
 */
static bool add_missed_directive(struct task *task)
{
    const struct result *result = &task->reply.result;
    struct arena *arena = &task->sources->arena;
    struct scan *scan = &graph_source(&task->request, result->wanted_file)->scan;
    size_t i = 0;
    while (i < scan->directives.count &&
           !(scan->directives.items[i].is_angled == result->wanted_is_angled &&
             text_equal(scan->directives.items[i].name, result->cause)))
        i++;
    /*
     * The scan found this include, but the client did not read it, because it is not a regular
     * file. Leave it for the real compiler to read.
     */
    if (i < scan->directives.count && !scan->directives.items[i].was_missed &&
        can_pass_through(task))
        return false;
    if (i == scan->directives.count)
        VEC_PUSH(arena, &scan->directives,
                 (struct directive){.name = arena_text(arena, result->cause),
                                    .is_angled = result->wanted_is_angled});
    scan->directives.items[i].was_missed = true;
    return true;
}

static void add_missed_include(struct task *task)
{
    if (dialect_rules(task->request.dialect)->lists_candidates) {
        VEC_PUSH(&task->arena, &task->missed_paths, task->reply.result.cause);
    } else if (!add_missed_directive(task)) {
        task_pass_through(task, "an include is not a regular file");
        return;
    }
    if (++task->retries > MAX_MISSED_INCLUDES)
        task_fail(task, OUTCOME_LIMIT, "more than the limit of 1000 includes could not be scanned");
    else
        task_load(task, task->sources, task->source);
}

bool follow_up_is_needed(const struct task *task)
{
    const enum outcome outcome = task->reply.result.outcome;
    return outcome == OUTCOME_NEEDS_INCLUDE ||
           (outcome == OUTCOME_UNSUPPORTED && can_pass_through(task));
}

void follow_up_prepare(struct task *task)
{
    const struct result *result = &task->reply.result;
    if (result->outcome == OUTCOME_NEEDS_INCLUDE)
        add_missed_include(task);
    else
        task_pass_through(task, result->cause != NULL ? result->cause : "an option is not known");
}
