/* shaderd-client build */
#include "client/build/build.h"
#include "client/build/outputs/embed.h"
#include "client/commands.h"
#include "client/reports/render.h"
#include "proto/base/units.h"
#include "proto/platform/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WATCH_INTERVAL_MS = 100, SAVE_DELAY_MS = 30 };

static void print_skipped(const json_t *report)
{
    const json_t *features = json_object_get(report, "features");
    for (size_t i = 0; i < json_array_size(features); i++) {
        const json_t *feature = json_array_get(features, i);
        const uint64_t count = json_get_count(feature, "skipped");
        if (count > 0)
            fprintf(stderr, "shaderd: skipped %" PRIu64 " variant%s for the feature '%s': %s\n",
                    count, text_plural(count), json_get_text(feature, "name"),
                    json_get_text(feature, "why_not"));
    }
}

static void render_list(struct arena *arena, const json_t *report)
{
    (void)arena;
    const json_t *names = json_object_get(report, "variants");
    for (size_t i = 0; i < json_array_size(names); i++)
        puts(json_string_value(json_array_get(names, i)));
}

static const char *summary_of(struct arena *arena, const json_t *report, const char *noun)
{
    static const char *const extras[][2] = {
        {"failed", "failed"},
        {"not_tried", "not tried"},
        {"not_validated", "too new to validate"},
        {"skipped", "skipped"},
        {"written", "written"},
        {"removed", "removed"},
    };
    const uint64_t total = json_get_count(report, "total");
    struct buf line = {0};
    buf_printf(&line, "%" PRIu64 " %s%s in %s: %" PRIu64 " cached, %" PRIu64 " compiled", total,
               noun, text_plural(total),
               units_duration(arena, json_get_count(report, "milliseconds")),
               json_get_count(report, "cached"), json_get_count(report, "compiled"));
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (json_get_count(report, extras[i][0]) > 0)
            buf_printf(&line, ", %" PRIu64 " %s", json_get_count(report, extras[i][0]),
                       extras[i][1]);
    }
    return arena_take(arena, &line).data;
}

static void print_outcome(struct build *build, const struct cli *cli, const char *error)
{
    const bool is_commands = cli_has(cli, "--commands");
    const char *noun = is_commands ? "command" : "variant";
    progress_print_diagnostics(&build->progress, noun);
    print_skipped(build->report);
    if (error != NULL)
        fprintf(stderr, "%s\n", error);
    if (!build->options->lists)
        progress_report(&build->progress, build->report);
    json_put_text(build->report, "error", error);
    if (cli_has(cli, "--json") || build->options->lists)
        render_report(build->report, render_list, cli_has(cli, "--json"));
    else if (build->progress.failed > 0)
        cli_fail(EXIT_FAILURE, "%s%s", summary_of(&build->arena, build->report, noun),
                 is_commands ? "" : "; nothing was replaced");
    else if (error == NULL && !build->has_used_stdout)
        puts(summary_of(&build->arena, build->report, noun));
    fflush(stdout);
}

static int build_once(struct build *build, const struct cli *cli)
{
    const char *trace = cli_value(cli, "--trace");
    progress_init(&build->progress, trace != NULL);
    build->report = json_object();
    const char *error = cli_has(cli, "--commands") ? build_commands(build) : build_manifest(build);
    route_close(build->route);
    const int trace_error =
        trace != NULL && error == NULL ? progress_write_trace(&build->progress, trace) : 0;
    if (trace_error != 0)
        error = arena_printf(&build->arena, "shaderd: cannot write %s: %s", trace,
                             strerror(trace_error));
    print_outcome(build, cli, error);
    const int status = error == NULL && build->progress.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    json_decref(build->report);
    progress_close(&build->progress);
    arena_close(&build->arena);
    return status;
}

static const char *check_manifest_options(const struct cli *cli,
                                          const struct build_options *options)
{
    if (options->output_folder == NULL && !options->lists)
        return "name the output folder with -o DIR";
    if (options->embed_name != NULL && !embed_name_is_valid(options->embed_name))
        return "--embed takes a name that is an identifier in C";
    if (options->is_portable && options->embed_name == NULL)
        return "--portable needs --embed";
    if (cli_has(cli, "--depfile-target") && options->depfile == NULL)
        return "--depfile-target needs --depfile";
    return NULL;
}

static const char *check_commands_options(const struct cli *cli, struct arena *arena)
{
    static const char *const names[] = {"--commands", "-j",      "--keep-going",
                                        "--watch",    "--trace", "--json"};
    const struct strings allowed = strings_over(names, COUNT_OF(names));
    for (size_t i = 0; i < cli->given.count; i++) {
        if (!strings_contain(&allowed, cli->given.items[i].name))
            return arena_printf(arena, "%s is for a manifest, and not for --commands",
                                cli->given.items[i].name);
    }
    return NULL;
}

static const char *read_options(const struct cli *cli, struct arena *arena,
                                struct build_options *options)
{
    uint64_t width = 0;
    if (cli_has(cli, "-j") &&
        (!text_to_number(cli_value(cli, "-j"), 10, UINT32_MAX, &width) || width == 0))
        return "-j takes a number above 0";
    if ((cli->operands.count > 0) == cli_has(cli, "--commands"))
        return "name either a manifest or --commands FILE";
    *options = (struct build_options){
        .input = cli->operands.count > 0 ? cli->operands.items[0] : cli_value(cli, "--commands"),
        .output_folder = cli_value(cli, "-o"),
        .embed_name = cli_value(cli, "--embed"),
        .depfile = cli_value(cli, "--depfile"),
        .depfile_target = cli_value(cli, "--depfile-target"),
        .features = {cli_values(cli, arena, "--disable"), cli_values(cli, arena, "--require"),
                     cli_has(cli, "--allow-unoptimized")},
        .width = (size_t)width,
        .lists = cli_has(cli, "--list") || cli_has(cli, "--list-commands"),
        .lists_commands = cli_has(cli, "--list-commands"),
        .keeps_going = cli_has(cli, "--keep-going"),
        .is_portable = cli_has(cli, "--portable"),
        .is_for_cmake = cli_has(cli, "--depfile-for-cmake"),
    };
    return cli->operands.count > 0 ? check_manifest_options(cli, options)
                                   : check_commands_options(cli, arena);
}

/* Polling sees a header that is not there yet, and edits on a network file system. */
static void wait_for_edit(const struct sources *sources, struct setup *setup)
{
    while (sources_are_current(sources) && setup_is_current(setup))
        clock_sleep_ms(WATCH_INTERVAL_MS);
    clock_sleep_ms(SAVE_DELAY_MS);
    for (bool has_said = false; !setup_is_current(setup); has_said = true) {
        const char *problem = setup_choose(setup, setup->compiler, NULL);
        if (problem != NULL && !has_said)
            cli_fail(EXIT_FAILURE, "%s; waiting for it", problem);
        clock_sleep_ms(WATCH_INTERVAL_MS);
    }
}

static int run(const struct cli *cli, struct setup *setup)
{
    struct build_options options;
    const char *problem = read_options(cli, &setup->settings.arena, &options);
    if (problem != NULL)
        return cli_fail(CLI_EXIT_USAGE, "%s", problem);
    for (;;) {
        struct route route;
        route_init(&route, setup);
        struct build build = {.options = &options, .route = &route};
        const int status = build_once(&build, cli);
        if (cli_has(cli, "--watch"))
            wait_for_edit(&build.sources, setup);
        sources_close(&build.sources);
        if (!cli_has(cli, "--watch"))
            return status;
    }
}

static const struct cli_option options[] = {
    {"-o", "DIR", "write each variant to DIR/NAME.spv"},
    {"--commands", "FILE", "run the glslc arguments on each line of FILE"},
    {"--list", NULL, "print the variants' names, and write nothing"},
    {"--list-commands", NULL, "print their glslc arguments, as --commands reads them"},
    {"-j", "COUNT", "have at most this many compiles in flight"},
    {"--keep-going", NULL, "after an error, try all the rest too"},
    {"--embed", "NAME", "also write DIR/NAME.h and DIR/NAME.c"},
    {"--portable", NULL, "embed as lists of numbers, not with .incbin"},
    {"--depfile", "FILE", "write one make rule for the whole set"},
    {"--depfile-target", "NAME", "the target of that rule"},
    {"--depfile-for-cmake", NULL, NULL},
    {"--disable", "FEATURE", "skip its variants, without a probe"},
    {"--require", "FEATURE", "build its variants, without a probe"},
    {"--allow-unoptimized", NULL, "drop -O where only the optimizer fails"},
    {"--watch", NULL, "build again after each edit"},
    {"--trace", "FILE", "write a timeline for Perfetto"},
    OPTION_JSON,
    OPTIONS_END,
};

const struct command command_build = {
    .name = "build",
    .brief = "a set of variants from a manifest, or a file of commands",
    .syntax =
        {.usage = "shaderd-client build MANIFEST -o DIR [OPTIONS]\n"
                  "       shaderd-client build --commands FILE [OPTIONS]",
         .summary = "Builds every variant of a manifest, and replaces nothing unless all succeed.\n"
                    "With --commands, runs many glslc command lines as one batch.",
         .options = options,
         .examples =
             "  shaderd-client build shaders.yaml -o spv --embed shaders\n"
             "  SHADERD_RECORD=$PWD/calls.txt make && shaderd-client build --commands calls.txt\n",
         .max_operands = 1},
    .run = run,
};
