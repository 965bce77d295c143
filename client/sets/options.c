#include "client/sets/options.h"

#include "client/commands.h"
#include "client/sets/cmake_paths.h"
#include "client/variant/listing.h"
#include "proto/base/path.h"

const struct cli_option build_option_table[] = {
    {"-o", "DIR", "write each variant to DIR/NAME.spv"},
    {"--commands", "FILE", "run the compiler arguments on each line of FILE"},
    {"--list", NULL, "print the variants' names, and write nothing"},
    {"--list-commands", NULL, "print their compiler arguments, as --commands reads them"},
    {LISTING_OPTION, NULL, NULL},
    {"--only", "WHICH", "build only these names, sources or AXIS=LABEL; remove none"},
    {"-D", "MACRO", "define NAME or NAME=VALUE for every variant"},
    {"-I", "DIR", "search DIR for headers, before the manifest's folders"},
    {"--flag", "FLAG", "add a compiler's flag for every variant"},
    {"-j", "COUNT", "have at most this many compiles in flight"},
    {"--keep-going", NULL, "after an error, try all the rest too"},
    {"--strip", NULL, "remove debug names and lines from the modules"},
    {"--embed", "NAME", "also write DIR/NAME.h and DIR/NAME.c"},
    {"--incbin", NULL, "embed with .incbin, for ELF and Mach-O; the default but on Windows"},
    {"--coff", "MACHINE", "embed as an object for Windows on x64, x86 or arm64"},
    {"--portable", NULL, "embed as lists of numbers, for any compiler"},
    {"--symbol", "TEMPLATE", "the name of each embedded module, such as {name}_data"},
    {"--size-symbol", "TEMPLATE", "the name of its size in bytes, such as {name}_len"},
    {"--stable-header", NULL, "keep sizes out of the header, so that edits leave it alone"},
    {"--compress", NULL, "embed with zstd; NAME_find() unpacks a module"},
    {"--reflect", NULL, "embed each variant's descriptors, constants and needs"},
    {"--depfile", "FILE", "write one make rule for the whole set"},
    {"--depfile-target", "NAME", "the target of that rule"},
    {"--depfile-for-msbuild", NULL, "list no folders in that rule, except those of globs"},
    {"--depfile-for-cmake", NULL, NULL},
    {"--cmake-source-dir", "DIR", NULL},
    {"--cmake-binary-dir", "DIR", NULL},
    {"--disable", "FEATURE", "skip its variants, without a probe"},
    {"--require", "FEATURE", "build its variants, without a probe"},
    {"--allow-unoptimized", NULL, "drop -O where only the optimizer fails"},
    {"--watch", NULL, "build again after each edit"},
    {"--trace", "FILE", "write a timeline for Perfetto"},
    {"--slowest", "COUNT", "list the variants that take longest to compile"},
    {"--unused-axes", NULL, "list the axes that make no difference to the modules"},
    OPTION_JSON,
    OPTIONS_END,
};

static const char *check_needs(const struct cli *cli, struct arena *arena)
{
    static const char *const needs[][2] = {
        {"--portable", "--embed"},
        {"--coff", "--embed"},
        {"--symbol", "--embed"},
        {"--size-symbol", "--embed"},
        {"--stable-header", "--embed"},
        {"--compress", "--embed"},
        {"--reflect", "--embed"},
        {"--incbin", "--embed"},
        {"--depfile-target", "--depfile"},
        {"--depfile-for-msbuild", "--depfile"},
        {"--cmake-source-dir", "--cmake-binary-dir"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (cli_has(cli, needs[i][0]) && !cli_has(cli, needs[i][1]))
            return arena_printf(arena, "%s needs %s", needs[i][0], needs[i][1]);
    }
    return NULL;
}

static const char *check_commands_options(const struct cli *cli, struct arena *arena)
{
    static const char *const names[] = {
        "--commands",      "-j",         "--keep-going", "--watch", "--trace",  "--json",
        "--embed",         "--portable", "--incbin",     "--coff",  "--symbol", "--size-symbol",
        "--stable-header", "--compress", "--reflect",
    };
    const struct strings allowed = strings_over(names, COUNT_OF(names));
    for (size_t i = 0; i < cli->given.count; i++) {
        const char *name = cli->given.items[i].name;
        const bool is_for_embedding = text_equal(name, "-o") || text_equal(name, "--strip");
        if (is_for_embedding ? !cli_has(cli, "--embed") : !strings_contain(&allowed, name))
            return arena_printf(arena, "%s is for a manifest, and not for --commands%s", name,
                                is_for_embedding ? " without --embed" : "");
    }
    return NULL;
}

static const char *choose_embed_form(const struct cli *cli, struct embed_options *embed)
{
    const char *machine = cli_value(cli, "--coff");
    if ((machine != NULL) + cli_has(cli, "--incbin") + cli_has(cli, "--portable") > 1)
        return "--incbin, --coff and --portable are different ways to embed; name only one";
    embed->form = EMBED_NATIVE_FORM;
    embed->machine = COFF_X64;
    if (cli_has(cli, "--incbin"))
        embed->form = EMBED_WITH_INCBIN;
    else if (cli_has(cli, "--portable"))
        embed->form = EMBED_AS_NUMBERS;
    else if (machine != NULL)
        embed->form = EMBED_AS_COFF;
    return machine == NULL || coff_find_machine(machine, &embed->machine)
               ? NULL
               : "--coff takes x64, x86 or arm64";
}

/*
 * Returns the compiler flags from --flag, -D and -I in their given order, since the last one wins.
 */
static struct strings extra_flags(const struct cli *cli, struct arena *arena)
{
    struct strings words = {0};
    for (size_t i = 0; i < cli->given.count; i++) {
        const struct cli_given *given = &cli->given.items[i];
        if (text_equal(given->name, "--flag"))
            VEC_PUSH(arena, &words, given->value);
        else if (text_equal(given->name, "-D") || text_equal(given->name, "-I"))
            VEC_PUSH(arena, &words, arena_printf(arena, "%s%s", given->name, given->value));
    }
    return words;
}

static void respell_for_cmake(struct build_options *options, struct arena *arena,
                              const char *source_folder)
{
    const char *binary_folder = options->cmake_binary_folder;
    const struct cmake_paths paths =
        cmake_paths_make(arena, source_folder, binary_folder, options->input);
    options->input = cmake_paths_respell(&paths, arena, options->input);
    cmake_paths_respell_flags(&paths, arena, &options->extra_flags);
    if (options->output_folder != NULL)
        options->output_folder = path_resolve(arena, binary_folder, options->output_folder);
    if (options->depfile != NULL)
        options->depfile = path_resolve(arena, binary_folder, options->depfile);
}

/* Leaves `count` alone if the option is not given. */
static bool read_count(const struct cli *cli, const char *name, uint64_t *count)
{
    return !cli_has(cli, name) ||
           (text_to_number(cli_value(cli, name), 10, UINT32_MAX, count) && *count > 0);
}

const char *build_options_read(struct build_options *options, const struct cli *cli,
                               struct arena *arena)
{
    uint64_t width = 0;
    uint64_t slowest = 0;
    if (!read_count(cli, "-j", &width))
        return "-j takes a number above 0";
    if (!read_count(cli, "--slowest", &slowest))
        return "--slowest takes a number above 0";
    const bool has_manifest = cli->operands.count > 0;
    if (has_manifest == cli_has(cli, "--commands"))
        return "name either a manifest or --commands FILE";
    *options = (struct build_options){
        .input = has_manifest ? cli->operands.items[0] : cli_value(cli, "--commands"),
        .output_folder = cli_value(cli, "-o"),
        .depfile = cli_value(cli, "--depfile"),
        .depfile_target = cli_value(cli, "--depfile-target"),
        .features = {cli_values(cli, arena, "--disable"), cli_values(cli, arena, "--require"),
                     cli_has(cli, "--allow-unoptimized")},
        .embed = {.name = cli_value(cli, "--embed"),
                  .symbol = cli_value(cli, "--symbol"),
                  .size_symbol = cli_value(cli, "--size-symbol"),
                  .has_stable_header = cli_has(cli, "--stable-header"),
                  .compresses = cli_has(cli, "--compress"),
                  .reflects = cli_has(cli, "--reflect")},
        .extra_flags = extra_flags(cli, arena),
        .only = cli_values(cli, arena, "--only"),
        .width = (size_t)width,
        .slowest = (size_t)slowest,
        .lists = cli_has(cli, "--list") || cli_has(cli, "--list-commands") ||
                 cli_has(cli, LISTING_OPTION),
        .lists_commands = cli_has(cli, "--list-commands"),
        .keeps_going = cli_has(cli, "--keep-going"),
        .strips = cli_has(cli, "--strip"),
        .reflects = cli_has(cli, "--json"),
        .reports_variants = cli_has(cli, "--json") || slowest > 0 || cli_has(cli, "--unused-axes"),
        .is_for_cmake = cli_has(cli, "--depfile-for-cmake"),
        .is_for_msbuild = cli_has(cli, "--depfile-for-msbuild"),
        .cmake_binary_folder = cli_value(cli, "--cmake-binary-dir"),
    };
    if (has_manifest && options->output_folder == NULL && !options->lists)
        return "name the output folder with -o DIR";
    if (options->embed.reflects && options->strips && options->only.count > 0)
        return "--reflect with --strip cannot take --only: the other modules have lost their names";
    const char *problem = has_manifest ? NULL : check_commands_options(cli, arena);
    if (problem == NULL)
        problem = check_needs(cli, arena);
    if (problem == NULL)
        problem = choose_embed_form(cli, &options->embed);
    if (problem == NULL && options->embed.name != NULL)
        problem = embed_check_options(&options->embed);
    if (problem == NULL && cli_has(cli, "--cmake-source-dir"))
        respell_for_cmake(options, arena, cli_value(cli, "--cmake-source-dir"));
    return problem;
}
