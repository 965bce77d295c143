#include "client/compilers/wrapper.h"

#include "client/compilers/invocation.h"
#include "client/exec/batch.h"
#include "client/exec/passthrough.h"
#include "proto/base/log.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/process.h"
#include "proto/base/shell.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

/* With fewer, a file that the client cannot open may be one that the compiler could. */
enum { AMPLE_DESCRIPTORS = 32 };

static void (*callers_sigxfsz)(int);
static void (*callers_sigchld)(int);

void wrapper_init_process(void)
{
    /* Past a file size limit, a write must fail, so that its short file can be removed. */
    callers_sigxfsz = signal(SIGXFSZ, SIG_IGN);
    /* If the caller ignored it, every compiler's exit status would be lost. */
    callers_sigchld = signal(SIGCHLD, SIG_DFL);
}

int wrapper_become(const char *program, const char *name, const struct strings *arguments)
{
    struct arena arena = {0};
    struct strings words = {0};
    VEC_PUSH(&arena, &words, name);
    strings_extend(&arena, &words, arguments);
    VEC_PUSH(&arena, &words, NULL);
    signal(SIGXFSZ, callers_sigxfsz);
    signal(SIGCHLD, callers_sigchld);
    execv(program, mem_unconst(words.items));
    const int error = errno;
    fprintf(stderr, "shaderd: cannot run %s: %s\n", program, strerror(error));
    arena_close(&arena);
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

static int become_compiler(struct setup *setup, const char *program, const char *name,
                           const struct strings *arguments)
{
    const struct strings variables = setup_compiler_environment(&setup->settings.arena, program);
    for (size_t i = 0; i < variables.count; i++) {
        struct slice value = slice_of(variables.items[i]);
        struct slice variable;
        slice_split(&value, '=', &variable);
        setenv(arena_copy(&setup->settings.arena, variable).data, value.data, 1);
    }
    return wrapper_become(program, name != NULL ? name : path_name(program), arguments);
}

static void record(const struct setup *setup, const struct strings *arguments)
{
    const char *path = settings_text(&setup->settings, SETTING_RECORD);
    if (path == NULL || !setup->compiler->is_recorded || setup->is_nested)
        return;
    struct arena arena = {0};
    const int error =
        file_append(path, slice_of(arena_printf(&arena, "%s\n", shell_join(&arena, arguments))));
    if (error != 0)
        log_printf("cannot record the call in %s: %s", path, strerror(error));
    arena_close(&arena);
}

/* shaderd needs more processes, descriptors and room than the compiler alone does. */
static bool may_have_lacked_resources(const struct route *route, const struct task *task)
{
    const enum outcome outcome = task->reply.result.outcome;
    if (outcome == OUTCOME_SUCCESS || outcome == OUTCOME_LIMIT || task->request.validates)
        return false;
    /* A compiler that has read a pipe has left nothing for another. */
    if (task->typed != NULL && passthrough_reads_stream(task->typed))
        return route->lacks_process;
    return route->lacks_process || process_descriptor_limit().soft < AMPLE_DESCRIPTORS ||
           ((outcome == OUTCOME_FAULT || outcome == OUTCOME_CRASH) && process_has_size_limit());
}

/* Whether to become the real compiler. If so, standard input holds again what was read from it. */
static bool prepare_last_resort(const struct route *route, const struct invocation *invocation)
{
    bool is_needed = false;
    for (size_t i = 0; i < invocation->task_count; i++)
        is_needed |= may_have_lacked_resources(route, &invocation->tasks[i]);
    if (!is_needed || invocation->typed.program == NULL)
        return false;
    log_printf("resources are short, so %s takes over", invocation->typed.program);
    const struct slice *input = invocation->typed.input;
    const int fd = input != NULL ? file_in_memory(*input) : -1;
    return input == NULL || (fd >= 0 && dup2(fd, STDIN_FILENO) >= 0);
}

static int compile(struct setup *setup, const char *name, const struct strings *arguments)
{
    struct route route;
    route_init(&route, setup);
    if (setup->program != NULL && !settings_is_on(&setup->settings, SETTING_VALIDATE))
        process_forgo_retries();
    /* The daemon wakes, and accepts us, while we read the files. */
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
    file_write_fd(STDERR_FILENO, buf_slice(&errors));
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
    wrapper_init_process();
    struct setup setup;
    setup_init(&setup);
    const struct strings arguments = strings_of_arguments(argc, argv);
    /* Both names may be on PATH, from different releases. */
    const char *name = argc > 0 ? path_name(argv[0]) : "";
    const bool is_named =
        text_equal(name, "glslangValidator") && setup_find_on_path(&setup, name) != NULL;
    const int status = wrapper_run(&setup, compiler, is_named ? name : NULL, &arguments);
    setup_close(&setup);
    return status;
}
