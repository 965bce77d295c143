/* Implements `shaderd-client import`. */
#include "client/commands.h"
#include "client/import/calls.h"
#include "client/import/draft_globs.h"
#include "client/import/draft_yaml.h"
#include "proto/base/shell.h"

#include <stdio.h>
#include <stdlib.h>

static const char *print_manifest(struct arena *arena, struct imported *imported)
{
    struct draft draft = draft_make(arena, &imported->variants, &imported->origins);
    draft_use_globs(&draft, arena);
    struct buf text = {0};
    const char *unwritable = draft_yaml_put(&text, arena, &draft);
    const struct slice yaml = arena_take(arena, &text);
    if (unwritable != NULL)
        return arena_printf(arena, "shaderd: a manifest is UTF-8, and '%s' is not", unwritable);
    printf("# The calls were not validated. Without this line, an invalid module fails the build.\n"
           "validate: off\n%s",
           yaml.data);
    fprintf(stderr, "shaderd: %zu variant%s; save the manifest here, and build it with -o %s\n",
            imported->variants.count, text_plural(imported->variants.count),
            shell_quote(arena, imported->output_folder));
    return NULL;
}

static int run(const struct cli *cli, struct setup *setup)
{
    struct arena *arena = &setup->settings.arena;
    const char *path = cli->operands.items[0];
    struct recorded_calls calls = {0};
    struct imported imported = {0};
    const char *problem = call_file_read(&calls, arena, path);
    if (problem == NULL)
        problem = import_calls(&imported, arena, setup, path, &calls);
    for (size_t i = 0; i < imported.notes.count; i++)
        fprintf(stderr, "%s\n", imported.notes.items[i]);
    if (problem == NULL)
        problem = print_manifest(arena, &imported);
    if (problem != NULL)
        fprintf(stderr, "%s\n", problem);
    return problem != NULL || imported.is_incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_import = {
    .name = "import",
    .brief = "prints a manifest for the calls that SHADERD_RECORD wrote",
    .syntax = {.usage = "shaderd-client import CALLS",
               .summary = "Prints a manifest that builds the modules of the recorded calls, under\n"
                          "the same names. Its paths start from the working folder. Exits with 1\n"
                          "if a call has options that a manifest cannot hold.",
               .examples = "  SHADERD_RECORD=$PWD/calls.txt make\n"
                           "  shaderd-client import calls.txt >shaders.yaml\n",
               .min_operands = 1,
               .max_operands = 1},
    .run = run,
};
