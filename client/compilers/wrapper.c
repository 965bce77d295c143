#include "client/compilers/wrapper.h"

#include "client/compilers/call_file.h"
#include "client/compilers/invocation.h"
#include "client/exec/batch.h"
#include "client/exec/passthrough.h"
#include "proto/base/path.h"
#include "proto/platform/log.h"
#include "proto/platform/process.h"
#include "proto/platform/resources.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

/* With fewer descriptors than this, the client may fail to open a file that the compiler could. */
enum { AMPLE_DESCRIPTORS = 32 };

int wrapper_become(const char *program, const char *name, const struct strings *arguments,
                   struct strings environment)
{
    struct arena arena = {0};
    struct process_spec spec = {.name = name != NULL ? name : path_name(program),
                                .environment = environment};
    VEC_PUSH(&arena, &spec.arguments, program);
    strings_extend(&arena, &spec.arguments, arguments);
    const int error = process_replace(&spec);
    fprintf(stderr, "shaderd: cannot run %s: %s\n", program, strerror(error));
    arena_close(&arena);
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

static int become_compiler(struct setup *setup, const char *program, const char *name,
                           const struct strings *arguments)
{
    return wrapper_become(program, name, arguments,
                          setup_compiler_environment(&setup->settings.arena, program));
}

static void record(const struct setup *setup, const struct strings *arguments)
{
    const char *path = settings_text(&setup->settings, SETTING_RECORD);
    const int error =
        path != NULL && !setup->is_nested ? call_file_append(path, setup, arguments) : 0;
    if (error != 0)
        log_printf("cannot record the call in %s: %s", path, strerror(error));
}

/*
 * Returns whether the task may have failed for lack of resources. shaderd needs more processes,
 * descriptors and space than the compiler alone does.
 */
static bool may_have_lacked_resources(const struct route *route, const struct task *task)
{
    const enum outcome outcome = task->reply.result.outcome;
    if (outcome == OUTCOME_SUCCESS || outcome == OUTCOME_LIMIT || task->request.validates)
        return false;
    /* A compiler that ran has used up the pipe's input, so retry only if it never started. */
    if (task->typed != NULL && passthrough_reads_stream(task->typed))
        return route->lacks_process;
    return route->lacks_process || resources_handle_limit().soft < AMPLE_DESCRIPTORS ||
           ((outcome == OUTCOME_FAULT || outcome == OUTCOME_CRASH) && resources_have_size_limit());
}

/*
 * Returns whether this process should replace itself with the real compiler. If so, whatever was
 * read from standard input has been put back.
 */
static bool prepare_last_resort(const struct route *route, const struct invocation *invocation)
{
    bool is_needed = false;
    for (size_t i = 0; i < invocation->task_count; i++)
        is_needed |= may_have_lacked_resources(route, &invocation->tasks[i]);
    if (!is_needed || invocation->typed.program == NULL)
        return false;
    log_printf("resources are short, so %s takes over", invocation->typed.program);
    const struct slice *input = invocation->typed.input;
    return input == NULL || self_set_input(*input);
}

static int compile(struct setup *setup, const char *name, const struct strings *arguments)
{
    struct route route;
    route_init(&route, setup);
    if (setup->program != NULL && !settings_is_on(&setup->settings, SETTING_VALIDATE))
        process_forgo_retries();
    /*
     * Connect first, so that the daemon wakes and accepts the connection while the files are read.
     */
    route_open(&route);

    struct sources sources = {0};
    struct invocation invocation;
    invocation_init(&invocation, setup, &sources, arguments);
    if (!invocation.needs_own_streams) {
        batch_run_all(&route, invocation.tasks, invocation.task_count);
        if (invocation_review(&invocation))
            batch_run_all(&route, invocation.tasks, invocation.task_count);
    }
    route_close(&route);

    struct buf errors = {0};
    const int status = invocation.needs_own_streams || prepare_last_resort(&route, &invocation)
                           ? become_compiler(setup, invocation.typed.program, name, arguments)
                           : invocation_emit(&invocation, &errors);
    handle_write(handle_stderr(), buf_slice(&errors));
    buf_close(&errors);
    invocation_close(&invocation);
    sources_close(&sources);
    return status;
}

int wrapper_run(struct setup *setup, const struct compiler *compiler, const char *name,
                const struct strings *arguments)
{
    if (settings_is_on(&setup->settings, SETTING_VERBOSE))
        log_to_stderr();
    for (size_t i = 0; i < setup->settings.mistyped.count; i++)
        log_printf("%s", setup->settings.mistyped.items[i]);
    const char *problem = setup_choose(setup, compiler, name);
    if (problem != NULL) {
        fprintf(stderr, "shaderd: %s\n", problem);
        return EXIT_FAILURE;
    }
    setup->ends_soon = true;
    record(setup, arguments);
    if (settings_is_on(&setup->settings, SETTING_DISABLE) && setup->program != NULL)
        return become_compiler(setup, setup->program, name, arguments);
    return compile(setup, name, arguments);
}

int wrapper_main(const struct compiler *compiler, int argc, char **argv)
{
    self_init_client();
    struct setup setup;
    setup_init(&setup);
    const struct strings arguments = strings_of_arguments(argc, argv);
    /*
     * Both glslang and glslangValidator may be on PATH, from different releases. A wrapper that is
     * called as glslangValidator therefore uses the program of that name.
     */
    const char *name = path_program_name(&setup.settings.arena, argc > 0 ? argv[0] : "");
    const bool is_named =
        text_equal(name, path_fold_case(&setup.settings.arena, "glslangValidator")) &&
        setup_find_on_path(&setup, name) != NULL;
    const int status = wrapper_run(&setup, compiler, is_named ? name : NULL, &arguments);
    setup_close(&setup);
    return status;
}
