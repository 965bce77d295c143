#include "client/compilers/dxc/dxc.h"

#include "client/compilers/dxc/command.h"
#include "client/compilers/dxc/container.h"
#include "client/compilers/dxc/flags.h"
#include "client/compilers/dxc/search.h"
#include "client/compilers/listed_outputs.h"

/* DXC exits with this status if it refuses its options, or cannot read or write a file. */
enum { EXIT_REFUSED = 1 };

/*
 * Marks a command that DXC refused as unsupported, so that it runs again as typed. A refusal may
 * quote an argument, and the arguments of this run differed from the typed ones.
 */
static void read_messages(struct arena *arena, const struct request *request, struct result *result)
{
    (void)arena;
    if (result->outcome == OUTCOME_ERROR && result->exit_status == EXIT_REFUSED)
        result_fail(result, OUTCOME_UNSUPPORTED,
                    request->is_typed ? "the compiler did not take the command" : NULL);
}

static struct slice with_target(struct arena *arena, struct slice depfile, const char *target)
{
    const struct slice stand_in = slice_of(dxc_command_stand_in_target(arena));
    if (!slice_starts_with(depfile, stand_in))
        return depfile;
    return slice_of(
        arena_printf(arena, "%s%.*s", target, SLICE_FORMAT(slice_after(depfile, stand_in.size))));
}

static int emit(struct invocation *invocation, struct buf *errors)
{
    const char *target = dxc_command_of(invocation->parsed)->depfile_target;
    struct result *result = &invocation->tasks[0].reply.result;
    if (target != NULL) {
        result->artifact = with_target(&invocation->arena, result->artifact, target);
        result->printed = with_target(&invocation->arena, result->printed, target);
    }
    return listed_outputs_emit(invocation, errors);
}

static const char *const names[] = {"dxc", NULL};

const struct compiler dxc_compiler = {
    .dialect = DIALECT_DXC,
    .names_in_sdk = names,
    .names_on_path = names,
    .probe_flags = {(const char *[]){"-T", "cs_6_6", "-fspv-target-env=vulkan1.3"}, 3, 3},
    .no_optimizer_flag = "-O0",
    .accepts_bom = true,
    .variables = (const char *const[]){"DXC_DXIL_DLL_PATH", NULL},
    .candidates = {SAME_BY_SPELLING, dxc_search},
    .parse = dxc_command_parse,
    .take_flag = dxc_take_flag,
    .apply_flags = dxc_apply_flags,
    .prepare = listed_outputs_prepare,
    .read_messages = read_messages,
    .name_output = dxc_container_debug_name,
    .emit = emit,
};
