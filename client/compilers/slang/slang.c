#include "client/compilers/slang/slang.h"

#include "client/compilers/listed_outputs.h"
#include "client/compilers/slang/command.h"
#include "client/compilers/slang/flags.h"
#include "client/compilers/slang/search.h"
#include "proto/slang_depfile.h"
#include "proto/slang_request.h"

/* slangc's exit status for a bad command line. For an error in a source, it exits with 255. */
enum { EXIT_BAD_COMMAND = 1 };

static void prepare(struct invocation *invocation, struct sources *sources)
{
    listed_outputs_prepare(invocation, sources);
    const struct parsed_command *parsed = invocation->parsed;
    /* On a terminal, slangc prints a binary output as text. */
    if (parsed->inputs.count > 0 && parsed->inputs.items[0].outputs.count > 0 &&
        parsed->inputs.items[0].outputs.items[0].place == OUTPUT_ON_STDOUT &&
        handle_is_terminal(handle_stdout()))
        invocation->needs_own_streams = true;
}

/* Every run writes a depfile, which shows whether the compiler read a source that the scan missed.
 */
static struct strings run_arguments(struct arena *arena, const struct request *request,
                                    const char *depfile)
{
    struct strings arguments = {0};
    if (!strings_contain(&request->flags, "-depfile")) {
        VEC_PUSH(arena, &arguments, "-depfile");
        VEC_PUSH(arena, &arguments, depfile);
    }
    return arguments;
}

static bool read_depfile(struct arena *arena, const struct request *request, struct slice depfile,
                         struct result *result)
{
    (void)result;
    return slang_depfile_is_covered(arena, request, depfile);
}

/*
 * slangc's message for a bad option quotes the whole command line. The command is therefore run
 * again as typed, so that the message shows the caller's arguments and not shaderd's.
 */
static void read_messages(struct arena *arena, const struct request *request, struct result *result)
{
    (void)arena;
    if (request->is_typed && result->exit_status == EXIT_BAD_COMMAND)
        result_fail(result, OUTCOME_UNSUPPORTED, "the compiler refused its command line");
}

static struct slice store_output(struct arena *arena, const struct request *request, size_t index,
                                 struct slice bytes)
{
    return slang_request_is_depfile(request, index)
               ? slang_depfile_to_portable(arena, request, bytes)
               : bytes;
}

/* slangc leaves a file of generated source alone if it holds the same text already. */
static int write_output(struct arena *arena, const struct request *request, size_t index,
                        const char *const *paths, struct slice bytes)
{
    if (slang_request_is_depfile(request, index))
        bytes = slang_depfile_from_portable(arena, request, bytes, paths);
    else if (request->outputs.items[index].product == PRODUCT_TEXT &&
             slang_request_is_code(request, index) && file_holds(paths[index], bytes))
        return 0;
    return file_write(paths[index], bytes, NULL);
}

static const char *const names[] = {"slangc", NULL};

static const char *const variables[] = {
    "SLANG_ASSERT",
    "SLANG_DEBUG_IR_BREAK",
    "SLANG_RECORD_LAYER",
    "SLANG_RECORD_LOG",
    "SLANG_RUN_SPIRV_VALIDATION",
    "SLANG_USE_SPV_SOURCE_LANGUAGE_UNKNOWN",
    NULL,
};

const struct compiler slang_compiler = {
    .dialect = DIALECT_SLANG,
    .names_in_sdk = names,
    .names_on_path = names,
    .no_optimizer_flag = "-O0",
    .accepts_bom = true,
    .variables = variables,
    .candidates = {SAME_BY_REAL_PATH, slang_search},
    .parse = slang_command_parse,
    .take_flag = slang_take_flag,
    .apply_flags = slang_apply_flags,
    .prepare = prepare,
    .run_arguments = run_arguments,
    .read_messages = read_messages,
    .read_depfile = read_depfile,
    .store_output = store_output,
    .write_output = write_output,
    .emit = listed_outputs_emit,
};
