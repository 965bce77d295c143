/*
 * bench-bare JOBS FILE: measures the least time that a cold build could take. JOBS processes
 * compile the lines of FILE with libshaderc and write the modules. There is no daemon, no key, no
 * cache and no depfile.
 */
#include "bench/lines.h"
#include "client/compilers/glslc/command.h"
#include "daemon/worker/configure.h"
#include "daemon/worker/zeroed_new.h"
#include "proto/include_trace.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sources sources;

static shaderc_include_result *resolve(void *context, const char *name, int type,
                                       const char *requester, size_t depth)
{
    (void)depth;
    struct task *task = context;
    struct strings folders = {0};
    if (type == shaderc_include_type_relative)
        VEC_PUSH(&task->arena, &folders,
                 spelling_folder(&task->arena, task->request.dialect, requester));
    strings_extend(&task->arena, &folders, &task->request.include_dirs);
    shaderc_include_result *answer = ARENA_NEW(&task->arena, shaderc_include_result, 1);
    for (size_t i = 0; i < folders.count && answer->content == NULL; i++) {
        const char *path =
            spelling_join(&task->arena, task->request.dialect, folders.items[i], name);
        const struct source *source = sources_look(&sources, path, false)->source;
        if (source != NULL)
            *answer = (shaderc_include_result){path, strlen(path), source->content.bytes.data,
                                               source->content.bytes.size, NULL};
    }
    if (answer->content == NULL)
        bench_fail(name, "it cannot be found");
    return answer;
}

static void release(void *context, shaderc_include_result *answer)
{
    (void)context;
    (void)answer;
}

static void compile(const struct shaderc_api *api, const struct strings *arguments)
{
    struct task task = {0};
    const struct parsed_command *command =
        glslc_command_parse(&task.arena, &sources, "", arguments);
    if (command->why_not_plain != NULL || command->inputs.count != 1)
        bench_fail(arguments->items[0], "the bare loop takes one input");
    task_set_input(&task, command->inputs.items);
    const struct source *source = sources_look(&sources, task.request.source_name, false)->source;
    struct options options = {0};
    options_from_flags(&options, &task.arena, &task.request.flags);
    shaderc_compile_options_t configured = shaderc_compile_options_initialize();
    if (source == NULL || configure_options(api, configured, &options) != NULL)
        bench_fail(task.request.source_name, "it cannot be compiled");
    configure_defines(api, configured, &task.request.defines);
    shaderc_compile_options_set_include_callbacks(configured, resolve, release, &task);

    const struct option *entry = options_find(&options, OPTION_ENTRY_POINT);
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        api->compiler, source->content.bytes.data, source->content.bytes.size,
        configure_kind(&options, task.request.path_effect), task.request.source_name,
        entry != NULL ? entry->text : "main", configured);
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success ||
        file_write(
            task.request.output_name,
            (struct slice){shaderc_result_get_bytes(result), shaderc_result_get_length(result)},
            NULL) != 0)
        bench_fail(task.request.output_name, shaderc_result_get_error_message(result));
    shaderc_result_release(result);
    shaderc_compile_options_release(configured);
    task_close(&task);
}

int main(int argc, char **argv)
{
    uint64_t jobs = 0;
    if (argc != 3 || !text_to_number(argv[1], 10, INT16_MAX, &jobs))
        bench_fail("usage", "bench-bare JOBS FILE");
    static struct arena arena;
    const struct lines lines = lines_read(&arena, argv[2]);
    atomic_size_t *next =
        mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (; jobs > 0; jobs--) {
        if (fork() != 0)
            continue;
        zeroed_new_init();
#define LINKED(name) .name = shaderc_##name,
        const struct shaderc_api api = {SHADERC_FUNCTIONS(LINKED).compiler =
                                            shaderc_compiler_initialize()};
        for (size_t i; (i = (*next)++) < lines.count;)
            compile(&api, &lines.items[i]);
        _exit(EXIT_SUCCESS);
    }
    for (int status = 0; wait(&status) > 0;) {
        if (status != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
