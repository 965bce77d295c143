/* Implements `shaderd-client probe`. */
#include "client/commands.h"
#include "client/probes/probe.h"
#include "client/reports/render.h"
#include "client/reports/sdk.h"
#include "proto/base/shell.h"

#include <stdio.h>

enum { MAX_HEADER_SIZE = 64 << 20 };

static void report_headers(json_t *report, struct arena *arena, const char *extension)
{
    const char *path = extension != NULL ? sdk_find(arena, "include/vulkan/vulkan_core.h") : NULL;
    struct slice text;
    json_put_text(report, "vulkan_extension", extension);
    json_put_text(report, "headers", path);
    if (path != NULL && file_read(arena, path, MAX_HEADER_SIZE, &text) == 0)
        json_put_flag(
            report, "headers_know",
            slice_contains(text, slice_of(arena_printf(arena, "#define %s 1", extension))));
    else
        json_put_text(report, "headers_know", NULL);
}

static void render(struct arena *arena, const json_t *report)
{
    (void)arena;
    const char *step = json_get_text(report, "failed_step");
    const char *message = json_get_text(report, "message");
    const char *extension = json_get_text(report, "vulkan_extension");
    printf("%s: %s", json_get_text(report, "probe"), json_get_text(report, "answer"));
    if (step != NULL)
        printf(", it fails in the %s", step);
    else if (json_get_flag(report, "supported") && message != NULL)
        printf(", but it was not validated");
    printf(" (flags: %s)\n", json_get_text(report, "flags"));
    if (message != NULL)
        render_indented(4, message);
    if (json_get_flag(report, "name_only"))
        puts("Only its name was tried: no probe for it ships. Name a shader that uses it to be "
             "sure.");
    if (extension != NULL && json_get_text(report, "headers") == NULL)
        printf("No Vulkan headers were found, so %s was not looked for.\n", extension);
    else if (extension != NULL)
        printf("The Vulkan headers %s %s (%s).\n",
               json_get_flag(report, "headers_know") ? "know" : "do not know", extension,
               json_get_text(report, "headers"));
}

static int print_result(const struct cli *cli, struct arena *arena, const struct strings *flags,
                        const struct probe_result *result)
{
    static const char *const answers[] = {
        [PROBE_YES] = "yes", [PROBE_NO] = "no", [PROBE_UNKNOWN] = "could not tell"};
    json_t *report = json_object();
    json_put_text(report, "probe", cli->operands.items[0]);
    json_put_text(report, "flags", shell_join(arena, flags));
    json_put_text(report, "answer", answers[result->answer]);
    json_put_flag(report, "supported", result->answer == PROBE_YES);
    json_put_text(report, "failed_step", probe_step_name(result->failed_step));
    json_put_text(report, "message", result->message);
    json_put_flag(report, "name_only", result->is_name_only);
    report_headers(report, arena, result->vulkan_extension);
    render_report(report, render, cli_has(cli, "--json"));
    json_decref(report);
    return (int)result->answer;
}

static int run(const struct cli *cli, struct setup *setup)
{
    struct arena *arena = &setup->settings.arena;
    const struct strings words =
        cli->operands.count > 1 ? strings_over(cli->operands.items + 1, cli->operands.count - 1)
                                : setup->compiler->probe_flags;
    struct sources sources = {.strips_bom = true};
    struct compile_flags flags = {.compiler = setup->compiler};
    const char *problem = compile_flags_parse(&flags, arena, &sources, &words);
    int status = 0;
    if (problem != NULL) {
        status = cli_fail(PROBE_UNKNOWN, "%s", problem);
    } else {
        struct route route;
        route_init(&route, setup);
        struct probe probe = {.subject = cli->operands.items[0], .flags = flags, .setup = setup};
        probes_run(&route, &sources, arena, &probe, 1);
        route_close(&route);
        status = print_result(cli, arena, &words, &probe.result);
    }
    sources_close(&sources);
    return status;
}

static const struct cli_option options[] = {OPTION_JSON, OPTIONS_END};

const struct command command_probe = {
    .name = "probe",
    .brief = "whether the toolchain can really build a feature",
    .syntax =
        {.usage = "shaderd-client probe EXTENSION|FILE [COMPILER FLAGS]",
         .summary =
             "Builds a shader that uses the feature, through the optimizer and the validator,\n"
             "and names the step that fails. Without flags it uses --target-env=vulkan1.3 -O,\n"
             "or with a glslang as the toolchain, --target-env vulkan1.3. With a dxc, FILE is\n"
             "HLSL, and the flags are -T cs_6_6 -fspv-target-env=vulkan1.3.\n"
             "Exits with 0 for yes, 1 for no, and 2 if it could not tell.",
         .options = options,
         .examples = "  shaderd-client probe GL_KHR_cooperative_matrix\n"
                     "  shaderd-client probe uses_fp8.comp --target-env=vulkan1.2 -O\n",
         .min_operands = 1,
         .max_operands = SIZE_MAX,
         .takes_other_flags = true},
    .run = run,
};
