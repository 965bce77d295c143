#include "client/compilers/dxc/command.h"

#include "client/compilers/listed_outputs.h"
#include "proto/base/hash.h"
#include "proto/base/path.h"
#include "proto/dxc_options.h"
#include "proto/placeholders.h"

#include <string.h>

enum action { COMPILE, PREPROCESS, LIST_DEPENDENCIES };

struct parser {
    struct arena *arena;
    struct dxc_command *command;
    struct dxc_options options;
    enum action action;
    /* The output holds the command line, so every option must reach DXC as it was typed. */
    bool embeds_command;
    struct parsed_input input;
    /* The word, usually a placeholder, that replaces each output's path in the flags. */
    const char *output_words[DXC_ROLE_COUNT];
};

const struct dxc_command *dxc_command_of(const struct parsed_command *parsed)
{
    return (const struct dxc_command *)parsed;
}

const char *dxc_command_stand_in_target(struct arena *arena)
{
    return arena_printf(arena, "%s/target", path_rules.null_device);
}

static bool has(const struct parser *parser, enum dxc_role role)
{
    return parser->options.counts[role] > 0;
}

static bool action_takes(enum action action, enum dxc_role output)
{
    if (action == PREPROCESS)
        return output == DXC_PREPROCESSED_FILE;
    if (action == LIST_DEPENDENCIES)
        return output == DXC_DEPFILE || output == DXC_OBJECT;
    return output != DXC_PREPROCESSED_FILE;
}

static bool names_folder(const char *path)
{
    return path_name(path)[0] == '\0';
}

static const char *find_problem(const struct parser *parser)
{
    const struct dxc_options *options = &parser->options;
    for (size_t i = 0; i < options->count; i++) {
        const char *name = options->items[i].words.items[0];
        if (options->items[i].role == DXC_UNKNOWN)
            return arena_printf(parser->arena, "the option %.*s is not cached",
                                (int)strcspn(name, "="), name);
    }
    if (options->counts[DXC_SOURCE] != 1)
        return "the command does not have exactly one input";
    if (has(parser, DXC_PREPROCESS) && dxc_options_list_dependencies(options))
        return "the command both preprocesses and lists dependencies";
    for (int role = DXC_FIRST_OUTPUT; role < DXC_ROLE_COUNT; role++) {
        if (options->counts[role] > (action_takes(parser->action, (enum dxc_role)role) ? 1U : 0U))
            return "the command names an output that the compiler ignores";
        /* To DXC, "-" is the name of a file, but to the rest of shaderd it is standard output. */
        if (options->counts[role] > 0 && text_equal(options->values[role], "-"))
            return "an output is named '-'";
    }
    if (has(parser, DXC_DEBUG_FILE) && !has(parser, DXC_DEBUG))
        return "the command asks for a debug file without debug information";
    if (has(parser, DXC_DEBUG_FILE) && !has(parser, DXC_OBJECT) &&
        names_folder(options->values[DXC_DEBUG_FILE]))
        return "the debug file's name is not known";
    return NULL;
}

static bool makes_library(const struct parser *parser)
{
    const char *profile = parser->options.values[DXC_PROFILE];
    return profile != NULL && text_after(profile, "lib_") != NULL;
}

static enum product object_product(const struct parser *parser)
{
    if (!has(parser, DXC_SPIRV))
        return has(parser, DXC_HIGH_LEVEL) ? PRODUCT_BINARY : PRODUCT_DXIL;
    return makes_library(parser) ? PRODUCT_UNLINKED : PRODUCT_MODULE;
}

static enum product product_of(const struct parser *parser, enum dxc_role output)
{
    if (output == DXC_OBJECT)
        return object_product(parser);
    if (output == DXC_ROOT_SIGNATURE)
        return PRODUCT_DXIL;
    const bool is_binary =
        output == DXC_REFLECTION || output == DXC_SHADER_HASH || output == DXC_DEBUG_FILE;
    return is_binary ? PRODUCT_BINARY : PRODUCT_TEXT;
}

static enum output_place place_of(const struct parser *parser, enum dxc_role output,
                                  const char *path)
{
    /*
     * The dxc executable does not pass -Fh and -Fc on to its library, so their paths never appear
     * in debug information.
     */
    if (!parser->embeds_command || output == DXC_HEADER || output == DXC_LISTING)
        return OUTPUT_TEMPORARY;
    return output == DXC_DEBUG_FILE && names_folder(path) ? OUTPUT_IN_FOLDER : OUTPUT_IN_PLACE;
}

/*
 * Only the object file (-Fo) is certain to be written. DXC may succeed and leave out any other
 * output, as it does for -Frs if there is no root signature.
 */
static void add_output(struct parser *parser, enum dxc_role role, const char *path)
{
    struct parsed_input *input = &parser->input;
    const bool is_certain = role == DXC_OBJECT && parser->command->parsed.why_not_plain == NULL;
    const struct expected_output output = {path, product_of(parser, role), is_certain};
    parser->output_words[role] =
        listed_outputs_add(input, parser->arena, output, place_of(parser, role, path), "");
}

static void add_printed_output(struct parser *parser)
{
    listed_outputs_add(&parser->input, parser->arena,
                       (struct expected_output){"-", PRODUCT_TEXT, false}, OUTPUT_ON_STDOUT, "");
}

/*
 * Adds an output that the command gives no path for. DXC writes it beside the source, with
 * `extension` in place of the source's. If the source has no extension, releases of DXC choose
 * different names.
 */
static void add_default_output(struct parser *parser, enum dxc_role role, const char *option,
                               const char *extension)
{
    const char *source = parser->input.source_name;
    const char *dot = strrchr(path_name(source), '.');
    if (dot == NULL || dot == path_name(source)) {
        parser->command->parsed.why_not_plain = "the output's name is not known";
        return;
    }
    add_output(parser, role,
               arena_printf(parser->arena, "%.*s.%s", (int)(dot - source), source, extension));
    VEC_PUSH(parser->arena, &parser->input.flags, option);
    VEC_PUSH(parser->arena, &parser->input.flags, parser->output_words[role]);
}

static void add_outputs(struct parser *parser)
{
    const char *const *paths = parser->options.values;
    for (int role = DXC_FIRST_OUTPUT; role < DXC_ROLE_COUNT; role++) {
        if (role == DXC_OBJECT && parser->action == LIST_DEPENDENCIES) {
            parser->command->depfile_target = paths[role];
            parser->output_words[role] = dxc_command_stand_in_target(parser->arena);
        } else if (paths[role] != NULL) {
            add_output(parser, (enum dxc_role)role, paths[role]);
        }
    }
    if (parser->action == COMPILE) {
        if (!has(parser, DXC_OBJECT) && !has(parser, DXC_HEADER) && !has(parser, DXC_LISTING) &&
            !has(parser, DXC_DEBUG_FILE))
            add_printed_output(parser);
    } else if (parser->input.outputs.count > 0) {
        return;
    } else if (parser->action == PREPROCESS) {
        add_default_output(parser, DXC_PREPROCESSED_FILE, "-Fi", "i");
    } else if (has(parser, DXC_WRITE_DEPENDENCIES)) {
        add_default_output(parser, DXC_DEPFILE, "-MF", "d");
    } else {
        add_printed_output(parser);
    }
}

static void add_define(struct parser *parser, const struct dxc_option *option)
{
    struct arena *arena = parser->arena;
    struct parsed_input *input = &parser->input;
    /* A define without a value has the value 1. */
    const char *define = strchr(option->value, '=') != NULL
                             ? option->value
                             : arena_printf(arena, "%s=1", option->value);
    VEC_PUSH(arena, &input->defines, define);
    if (parser->embeds_command)
        strings_extend(arena, &input->flags, &option->words);
}

static void add_option(struct parser *parser, const struct dxc_option *option)
{
    struct arena *arena = parser->arena;
    struct parsed_input *input = &parser->input;
    if (option->role == DXC_DEFINE) {
        add_define(parser, option);
    } else if (option->role == DXC_INCLUDE_DIR) {
        VEC_PUSH(arena, &input->flags, option->words.items[0]);
        VEC_PUSH(arena, &input->flags, placeholder_for_folder(arena, input->include_dirs.count));
        VEC_PUSH(arena, &input->include_dirs, option->value);
    } else if ((int)option->role >= DXC_FIRST_OUTPUT) {
        VEC_PUSH(arena, &input->flags, option->words.items[0]);
        VEC_PUSH(arena, &input->flags, parser->output_words[option->role]);
    } else if (option->role != DXC_SOURCE) {
        strings_extend(arena, &input->flags, &option->words);
        if (option->role < DXC_PREPROCESS)
            strings_extend(arena, &input->module_flags, &option->words);
    }
}

static bool has_redundant_part(const char *path)
{
    const char *rest = text_after(path, "./") != NULL ? path + 1 : path;
    for (const char *at = rest; (at = strpbrk(at, path_rules.separators)) != NULL; at++) {
        if (path_is_separator(at[1]) ||
            (at[1] == '.' && (at[2] == '\0' || path_is_separator(at[2]))))
            return true;
    }
    return false;
}

/*
 * Returns a hash of the source's path and the include folders if one of them has a redundant part,
 * and otherwise "". The key needs that hash because DXC's "#pragma once" treats "a/x.h" and
 * "a/./x.h" as two files, whereas they are one candidate.
 */
static const char *describe_spellings(struct arena *arena, const struct parsed_input *input)
{
    struct buf paths = {0};
    bool is_unusual = false;
    for (size_t i = 0; i <= input->include_dirs.count; i++) {
        const char *path = i == 0 ? input->source_name : input->include_dirs.items[i - 1];
        is_unusual |= has_redundant_part(path);
        buf_printf(&paths, "%s\n", path);
    }
    const struct hash hash = hash_of(arena_take(arena, &paths));
    return is_unusual ? hash_hex(arena, SLICE_OVER(hash)) : "";
}

static void fill_input(struct parser *parser)
{
    struct arena *arena = parser->arena;
    struct parsed_input *input = &parser->input;
    VEC_PUSH(arena, &input->flags, PLACEHOLDER_SOURCE);
    if (!parser->embeds_command)
        VEC_PUSH(arena, &input->flags, PLACEHOLDER_DEFINES);
    add_outputs(parser);
    if (!has(parser, DXC_SPIRV)) {
        VEC_PUSH(arena, &input->module_flags, DXC_DXIL_FLAG);
        input->extension = "dxil";
    }
    for (size_t i = 0; i < parser->options.count; i++)
        add_option(parser, &parser->options.items[i]);
    input->module_defines = input->defines;
    input->path_effect = describe_spellings(arena, input);
    /*
     * In a DXIL library, the function that initializes the globals is named after the source file.
     * DXC alters that name, so searching the result for it is unreliable. The file name therefore
     * always goes into the key.
     */
    if (makes_library(parser) && !has(parser, DXC_SPIRV))
        input->path_effect =
            arena_printf(arena, "%s/%s", input->path_effect, path_name(input->source_name));
    input->is_debug = parser->action != COMPILE || has(parser, DXC_DEBUG) ||
                      (has(parser, DXC_HIGH_LEVEL) && !has(parser, DXC_SPIRV));
}

const struct parsed_command *dxc_command_parse(struct arena *arena, struct sources *sources,
                                               const char *folder, const struct strings *arguments)
{
    (void)sources;
    (void)folder;
    struct parser parser = {.arena = arena,
                            .command = ARENA_NEW(arena, struct dxc_command, 1),
                            .options = dxc_options_parse(arena, arguments)};
    if (has(&parser, DXC_PREPROCESS))
        parser.action = PREPROCESS;
    else if (dxc_options_list_dependencies(&parser.options))
        parser.action = LIST_DEPENDENCIES;
    parser.embeds_command = parser.action == COMPILE && has(&parser, DXC_DEBUG);
    parser.input =
        (struct parsed_input){.source_name = parser.options.values[DXC_SOURCE], .path_effect = ""};
    struct parsed_command *parsed = &parser.command->parsed;
    parsed->why_not_plain = find_problem(&parser);
    if (parsed->why_not_plain == NULL)
        fill_input(&parser);
    else if (parser.action == COMPILE && has(&parser, DXC_OBJECT) &&
             !text_equal(parser.options.values[DXC_OBJECT], "-"))
        add_output(&parser, DXC_OBJECT, parser.options.values[DXC_OBJECT]);
    VEC_PUSH(arena, &parsed->inputs, parser.input);
    return parsed;
}
