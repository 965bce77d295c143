/* Implements `shaderd-client build`. */
#include "client/commands.h"
#include "client/reports/render.h"
#include "client/sets/build.h"
#include "client/sets/plan_listing.h"
#include "client/sets/unused_axes.h"
#include "client/sets/variant_report.h"
#include "client/variant/listing.h"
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

/* The lines do not pass through JSON, which could not hold a file name that is not UTF-8. */
static void print_list(const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        puts(lines->items[i]);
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
    const uint64_t distinct = json_get_count(report, "distinct_modules");
    if (distinct > 0 && json_get_count(report, "failed") == 0)
        buf_printf(&line, "; %" PRIu64 " distinct module%s", distinct, text_plural(distinct));
    return arena_take(arena, &line).data;
}

static void print_summary(struct build *build, const struct cli *cli, const char *noun)
{
    puts(summary_of(&build->arena, build->report, noun));
    variant_report_print_slowest(build->report, &build->arena, build->options->slowest);
    if (cli_has(cli, "--unused-axes"))
        unused_axes_print(build->report);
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
    else if (error == NULL && cli_has(cli, "--json"))
        json_object_set_new(build->report, "variants", json_from_strings(&build->listed));
    if (cli_has(cli, "--json"))
        progress_report_messages(&build->progress, error, build->report);
    json_put_text(build->report, "error", error);
    if (cli_has(cli, "--json"))
        render_report(build->report, NULL, true);
    else if (build->options->lists)
        print_list(&build->listed);
    else if (build->progress.failed > 0)
        cli_fail(EXIT_FAILURE, "%s%s", summary_of(&build->arena, build->report, noun),
                 is_commands ? "" : "; nothing was replaced");
    else if (error == NULL && !build->has_used_stdout)
        print_summary(build, cli, noun);
    fflush(stdout);
}

static int build_and_report(struct build *build, const struct cli *cli)
{
    const char *trace = cli_value(cli, "--trace");
    const char *error = cli_has(cli, "--commands") ? build_commands(build) : build_manifest(build);
    route_close(build->route);
    const int trace_error =
        trace != NULL && error == NULL ? progress_write_trace(&build->progress, trace) : 0;
    if (trace_error != 0)
        error = arena_printf(&build->arena, "shaderd: cannot write %s: %s", trace,
                             strerror(trace_error));
    print_outcome(build, cli, error);
    return error == NULL && build->progress.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int build_once(struct build *build, const struct cli *cli)
{
    progress_init(&build->progress, cli_has(cli, "--trace"));
    build->report = json_object();
    const int status =
        cli_has(cli, LISTING_OPTION) ? plan_listing_print(build) : build_and_report(build, cli);
    route_close(build->route);
    json_decref(build->report);
    progress_close(&build->progress);
    arena_close(&build->arena);
    return status;
}

/*
 * Polls the files, because polling also notices a missing header that appears, and edits on a
 * network file system.
 */
static void wait_for_edit(const struct build *build, struct setup *setup)
{
    while (sources_are_current(&build->sources) && setup_is_current(setup) &&
           setups_are_current(build->setups))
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
    const char *problem = build_options_read(&options, cli, &setup->settings.arena);
    if (problem != NULL)
        return cli_fail(CLI_EXIT_USAGE, "%s", problem);
    const bool watches = cli_has(cli, "--watch") && !cli_has(cli, LISTING_OPTION);
    for (;;) {
        struct route route;
        route_init(&route, setup);
        struct setups setups = {.base = setup};
        route.setups = &setups;
        struct build build = {.options = &options, .setups = &setups, .route = &route};
        const int status = build_once(&build, cli);
        if (watches)
            wait_for_edit(&build, setup);
        sources_close(&build.sources);
        setups_close(&setups);
        if (!watches)
            return status;
    }
}

const struct command command_build = {
    .name = "build",
    .brief = "a set of variants from a manifest, or a file of commands",
    .syntax =
        {.usage = "shaderd-client build MANIFEST -o DIR [OPTIONS]\n"
                  "       shaderd-client build --commands FILE [OPTIONS]",
         .summary = "Builds every variant of a manifest, and replaces nothing unless all succeed.\n"
                    "With --commands, runs many command lines of the toolchain as one batch.",
         .options = build_option_table,
         .examples =
             "  shaderd-client build shaders.yaml -o spv --embed shaders\n"
             "  shaderd-client build shaders.yaml -o spv --only 'blur_*' -DTRACE --flag -g\n"
             "  SHADERD_RECORD=$PWD/calls.txt make && shaderd-client build --commands calls.txt\n",
         .max_operands = 1},
    .run = run,
};
