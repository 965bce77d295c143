/* The entry point of shaderd-client, which runs a command or wraps a compiler. */
#include "build_config.h"
#include "client/commands.h"
#include "client/compilers/compilers.h"
#include "client/compilers/glslc/glslc.h"
#include "client/compilers/wrapper.h"
#include "client/exec/route.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/suggest.h"
#include "proto/platform/file.h"
#include "proto/platform/log.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &command_build, &command_import,    &command_stats,   &command_failures, &command_explain,
    &command_probe, &command_toolchain, &command_inspect, &command_status,   &command_stop,
    &command_push,  &command_gc,        &command_clear,   &command_verify,   &command_config,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: shaderd-client [SETTINGS] COMMAND [ARGUMENTS]\n"
          "       shaderd-client [SETTINGS] COMPILER [ARGUMENTS]\n\n"
          "With glslc, glslang, slangc, dxc, spirv-opt or spirv-cross as COMPILER, gives exactly\n"
          "that program's results, cached.\n"
          "Any other program is run untouched.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s %s\n", commands[i]->name, commands[i]->brief);
    fputs("\nSettings, as flags or as variables:\n", stream);
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++)
        fprintf(stream, "  %-19s %s\n", setting_flag(setting) != NULL ? setting_flag(setting) : "",
                setting_variable(setting));
    fputs("\nExamples:\n"
          "  shaderd-client glslc -O blur.frag -o blur.spv\n"
          "  shaderd-client build shaders.yaml -o spv\n"
          "  shaderd-client stats\n\n"
          "'shaderd-client COMMAND --help' says more, and --version gives the version.\n",
          stream);
}

static int run_command(const struct command *command, struct setup *setup,
                       const struct strings *arguments)
{
    struct settings *settings = &setup->settings;
    struct cli cli;
    const char *problem = cli_parse(&cli, &command->syntax, settings, arguments);
    if (problem == NULL && cli.wants_help) {
        cli_print_help(&command->syntax);
        return EXIT_SUCCESS;
    }
    /*
     * Only `build` and `probe` look for the toolchain's own kind of compiler. The other commands
     * compile nothing, and must work even if the toolchain is a glslang that is not installed.
     */
    const struct compiler *compiler =
        command == &command_build || command == &command_probe
            ? compilers_for_name(settings_text(settings, SETTING_TOOLCHAIN))
            : &glslc_compiler;
    if (problem == NULL)
        problem = setup_choose(setup, compiler, NULL);
    if (problem != NULL)
        return cli_fail(CLI_EXIT_USAGE, "%s", problem);
    if (settings_is_on(settings, SETTING_VERBOSE))
        log_to_stderr();
    settings_check_environment(settings);
    for (size_t i = 0; i < settings->mistyped.count; i++)
        cli_fail(EXIT_SUCCESS, "%s", settings->mistyped.items[i]);
    if (settings_queue_limitation(settings) != NULL)
        cli_fail(EXIT_SUCCESS, "the queue is not used: %s", settings_queue_limitation(settings));
    return command->run(&cli, setup);
}

static int run_untouched(struct setup *setup, const char *path, const char *word,
                         const struct strings *arguments)
{
    struct settings *settings = &setup->settings;
    const char *reason =
        arena_printf(&settings->arena, "%s is no program that shaderd caches", path_name(word));
    if (settings_is_on(settings, SETTING_VERBOSE))
        log_to_stderr();
    log_printf("%s, so it runs untouched", reason);
    setup->folder = settings_folder(settings);
    if (settings->error == NULL && !settings_is_on(settings, SETTING_DISABLE))
        route_count_untouched(setup, reason);
    return wrapper_become(path, word, arguments, (struct strings){0});
}

/*
 * Runs `word`, which is not a shaderd command, as a program. A mistyped command such as "stat" may
 * also be a program on PATH, so a word that resembles a command runs only if it is given operands.
 */
static int run_other(struct setup *setup, const char *word, const struct strings *rest)
{
    struct arena *arena = &setup->settings.arena;
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        VEC_PUSH(arena, &names, commands[i]->name);
    const char *suggestion = suggest_nearest(arena, word, &names);
    const bool has_operands =
        rest->count > 0 && text_after(rest->items[rest->count - 1], "--") == NULL;
    /*
     * For a known compiler, wrapper_run() searches PATH. Skip the search here, to keep hits fast.
     */
    const char *path = word;
    if (path_name(word) != word)
        path = compilers_know_name(word) ? word : file_complete_program(arena, word);
    else if (!compilers_know_name(word))
        path = suggestion[0] == '\0' || has_operands ? setup_find_on_path(setup, word) : NULL;
    const struct compiler *compiler = path != NULL ? compilers_recognize(path, rest) : NULL;
    if (compiler != NULL)
        return wrapper_run(setup, compiler, word, rest);
    if (path != NULL)
        return run_untouched(setup, path, word, rest);
    return cli_fail(CLI_EXIT_USAGE, "'%s' is neither a command nor a compiler on PATH%s", word,
                    suggestion);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(name, commands[i]->name))
            return commands[i];
    }
    return NULL;
}

static int run(struct setup *setup, const struct strings *arguments)
{
    size_t at = 0;
    while (at < arguments->count && settings_take_flag(&setup->settings, arguments, &at))
        at++;
    if (at == arguments->count) {
        print_overview(stderr);
        return CLI_EXIT_USAGE;
    }
    const char *word = arguments->items[at];
    const struct strings rest = strings_over(arguments->items + at + 1, arguments->count - at - 1);
    if (find_command(word) != NULL)
        return run_command(find_command(word), setup, &rest);
    if (text_equal(word, "--version"))
        puts("shaderd-client " VERSION);
    else if (text_equal(word, "help") && rest.count > 0 && find_command(rest.items[0]) != NULL)
        cli_print_help(&find_command(rest.items[0])->syntax);
    else if (text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h"))
        print_overview(stdout);
    else if (word[0] == '-')
        return cli_fail(CLI_EXIT_USAGE, "%s",
                        cli_describe_unknown(NULL, &setup->settings.arena, word));
    else
        return run_other(setup, word, &rest);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc > 0 && dialect_starts_name(argv[0]))
        return wrapper_main(compilers_for_name(argv[0]), argc, argv);
    self_init_client();
    struct setup setup;
    setup_init(&setup);
    const struct strings arguments = strings_of_arguments(argc, argv);
    const int status = run(&setup, &arguments);
    setup_close(&setup);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_fail(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    return status;
}
