#include "client/exec/compiler_exit.h"

bool compiler_exit_is_clean(const struct process_end *end)
{
    return end->crash == 0 && end->status == 0;
}

struct result compiler_exit_judge(struct arena *arena, const struct process_end *end)
{
    struct result result = {
        .diagnostics = end->errors,
        .printed = end->output,
        .exit_status = end->crash == 0 && end->status > 0 ? (uint32_t)end->status : 0,
    };
    if (end->crash != 0)
        result_fail(&result, OUTCOME_CRASH,
                    arena_printf(arena, "the compiler was killed by %s",
                                 process_describe_crash(arena, end->crash)));
    else if (end->status < 0)
        result_fail(&result, OUTCOME_CRASH,
                    "the compiler's exit status was lost: is SIGCHLD ignored?");
    else if (end->status > 0 && slice_trim(end->errors).size + slice_trim(end->output).size == 0)
        result_fail(&result, OUTCOME_CRASH,
                    arena_printf(arena, "the compiler exited with status %d, and gave no message",
                                 end->status));
    else if (end->status > 0)
        result_fail(&result, OUTCOME_ERROR, NULL);
    return result;
}
