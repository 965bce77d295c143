#include "client/compilers/slang/command.h"

#include "client/compilers/listed_outputs.h"
#include "proto/base/path.h"
#include "proto/placeholders.h"
#include "proto/slang_options.h"
#include "proto/slang_request.h"

#include <string.h>

/* An option that names an output. */
struct named_output {
    const char *path;
    size_t flag; /* the index in the flags where the path's placeholder goes */
};

struct named_outputs {
    VEC_FIELDS(struct named_output);
};

struct parser {
    struct arena *arena;
    struct parsed_input input;
    const char *why_not_plain;
    bool has_role[SLANG_ROLE_COUNT];
    VEC(const struct slang_target *) targets;
    struct named_outputs outputs[SLANG_ROLE_COUNT]; /* by the role of the option */
};

static void refuse(struct parser *parser, const char *reason)
{
    if (parser->why_not_plain == NULL)
        parser->why_not_plain = reason;
}

static void add_flag(struct parser *parser, const char *word)
{
    VEC_PUSH(parser->arena, &parser->input.flags, word);
}

/* The first input is the request's source. The key holds any other input under its typed name. */
static void take_input(struct parser *parser, const char *path)
{
    const char *extension = path_extension(path);
    if (text_equal(extension, SLANG_MODULE_EXTENSION) || text_equal(extension, "slang-lib"))
        refuse(parser, "an input is a precompiled module");
    if (parser->input.source_name != NULL) {
        add_flag(parser, path);
        VEC_PUSH(parser->arena, &parser->input.module_flags, path);
        return;
    }
    parser->input.source_name = path;
    /* The whole file name goes into the key, because Slang names the module after the file. */
    parser->input.path_effect = path_name(path);
    add_flag(parser, PLACEHOLDER_SOURCE);
}

/*
 * The placeholder for all defines goes where the first -D was. That leaves debug information
 * unchanged, because it groups the options by kind, in the order of each kind's first appearance.
 */
static void take_define(struct parser *parser, const char *define)
{
    if (define[0] == '\0')
        refuse(parser, "a define is empty");
    if (parser->input.defines.count == 0)
        add_flag(parser, PLACEHOLDER_DEFINES);
    VEC_PUSH(parser->arena, &parser->input.defines, define);
}

static void take_target(struct parser *parser, const char *name)
{
    const struct slang_target *target = slang_target_named(name);
    if (target == NULL)
        refuse(parser, arena_printf(parser->arena, "the target %s is not cached", name));
    else if (parser->targets.count == 0 ||
             parser->targets.items[parser->targets.count - 1] != target)
        VEC_PUSH(parser->arena, &parser->targets, target);
}

static void take_option(struct parser *parser, struct slang_option option)
{
    struct parsed_input *input = &parser->input;
    parser->has_role[option.role] = true;
    switch (option.role) {
    case SLANG_INPUT:
        take_input(parser, option.value);
        return;
    case SLANG_DEFINE:
        take_define(parser, option.value);
        return;
    case SLANG_INCLUDE_DIR:
        add_flag(parser, "-I");
        add_flag(parser, placeholder_for_folder(parser->arena, input->include_dirs.count));
        VEC_PUSH(parser->arena, &input->include_dirs, option.value);
        return;
    case SLANG_OUTPUT:
    case SLANG_DEBUG_OUTPUT:
    case SLANG_REFLECTION:
    case SLANG_DEPFILE:
        strings_extend(parser->arena, &input->flags, &option.words);
        VEC_PUSH(parser->arena, &parser->outputs[option.role],
                 (struct named_output){option.value, input->flags.count - 1});
        return;
    case SLANG_TARGET:
        take_target(parser, option.value);
        break;
    case SLANG_EMBED:
        if (text_equal(option.value, "none"))
            refuse(parser, "the command turns embedding off");
        break;
    case SLANG_UNKNOWN:
        refuse(parser,
               arena_printf(parser->arena, "the option %s is not cached", option.words.items[0]));
        break;
    default:
        break;
    }
    strings_extend(parser->arena, &input->flags, &option.words);
    strings_extend(parser->arena, &input->module_flags, &option.words);
}

static void add_file(struct parser *parser, struct named_output named, enum product product,
                     const char *extension)
{
    if (named.path[0] == '\0' || text_equal(named.path, "-"))
        refuse(parser, "an output has no file name");
    parser->input.flags.items[named.flag] = listed_outputs_add(
        &parser->input, parser->arena, (struct expected_output){named.path, product, false},
        OUTPUT_TEMPORARY, extension);
}

static enum product product_of(const struct parser *parser, const struct slang_target *target)
{
    if (parser->has_role[SLANG_EMBED])
        return PRODUCT_TEXT;
    return target->product == PRODUCT_MODULE && parser->has_role[SLANG_LIBRARY] ? PRODUCT_UNLINKED
                                                                                : target->product;
}

/* slangc adds ".h" to the name of a header, unless the name has a header's extension already. */
static void add_header(struct parser *parser, struct named_output named)
{
    const char *extension = path_extension(named.path);
    if (!text_equal(extension, "h") && !text_equal(extension, "hpp")) {
        if (text_starts_any_case(extension, "h") || parser->has_role[SLANG_DEPFILE])
            refuse(parser, "the compiler chooses the name of a header");
        named.path = arena_printf(parser->arena, "%s.h", named.path);
    }
    if (parser->targets.count != 1)
        refuse(parser, "a header is not for exactly one target");
    add_file(parser, named, PRODUCT_TEXT, "h");
}

/* With exactly one -target, slangc ignores an output's extension, so the key can leave it out. */
static void add_code(struct parser *parser, struct named_output named)
{
    const bool has_one_target = parser->targets.count == 1;
    const struct slang_target *target = has_one_target
                                            ? parser->targets.items[0]
                                            : slang_target_of_extension(path_extension(named.path));
    if (target == NULL) {
        refuse(parser, "the target of an output is not cached");
        return;
    }
    if (parser->input.outputs.count == 0) {
        parser->input.extension = target->product != PRODUCT_MODULE ? target->extension : NULL;
        if (parser->targets.count == 0) {
            VEC_PUSH(parser->arena, &parser->input.module_flags, "-target");
            VEC_PUSH(parser->arena, &parser->input.module_flags, target->name);
        }
    }
    if (parser->has_role[SLANG_NO_CODE] || parser->has_role[SLANG_PREPROCESS])
        refuse(parser, "the command names an output that it does not write");
    add_file(parser, named, product_of(parser, target), has_one_target ? "" : target->extension);
}

/*
 * A precompiled module holds a hash of all options, including the path of a reflection file. A
 * temporary path for that file would therefore change the module.
 */
static void add_precompiled(struct parser *parser, struct named_output named)
{
    if (parser->outputs[SLANG_OUTPUT].count > 1 || parser->has_role[SLANG_REFLECTION])
        refuse(parser, "a precompiled module is not the only output");
    parser->input.extension = SLANG_MODULE_EXTENSION;
    add_file(parser, named, PRODUCT_RIFF, SLANG_MODULE_EXTENSION);
}

static void add_main_output(struct parser *parser, struct named_output named)
{
    const char *extension = path_extension(named.path);
    if (text_equal(extension, "slang-lib") || text_equal(extension, "zip") ||
        text_equal(extension, "dir"))
        refuse(parser, "an output is an archive or a folder");
    else if (text_equal(extension, SLANG_MODULE_EXTENSION))
        add_precompiled(parser, named);
    else if (parser->has_role[SLANG_EMBED])
        add_header(parser, named);
    else
        add_code(parser, named);
}

/*
 * Adds standard output as the main output. Without -target, slangc checks a .slang source and
 * generates no code, but picks a target itself for any other source.
 */
static void add_standard_output(struct parser *parser)
{
    const bool *has_role = parser->has_role;
    const bool only_checks = parser->targets.count == 0 && !has_role[SLANG_PROFILE] &&
                             !has_role[SLANG_LANGUAGE] &&
                             text_equal(path_extension(parser->input.path_effect), "slang");
    enum product product = PRODUCT_PREPROCESSED;
    if (has_role[SLANG_NO_CODE] || has_role[SLANG_PREPROCESS] || only_checks)
        parser->input.extension = "txt";
    else if (parser->targets.count == 1)
        product = product_of(parser, parser->targets.items[0]);
    else
        refuse(parser, "standard output is not for exactly one target");
    listed_outputs_add(&parser->input, parser->arena, (struct expected_output){"-", product, false},
                       OUTPUT_ON_STDOUT, "");
    /* Do not check the output of a run as typed, which may validly print no module, or several. */
    parser->input.output.product = PRODUCT_NONE;
}

/* Adds the output of an option that may appear only once. */
static void add_side_output(struct parser *parser, enum slang_role role, enum product product)
{
    const struct named_outputs *named = &parser->outputs[role];
    if (named->count > 1)
        refuse(parser, "an output is named twice");
    if (named->count > 0)
        add_file(parser, named->items[0], product, "");
}

static bool is_named_as_spirv(struct named_output named)
{
    return text_equal(path_extension(named.path), "spv");
}

/*
 * slangc writes an empty depfile if there is no output file to write a rule for, as when the code
 * goes to standard output. Such a command runs as typed. The check of that run expects
 * PRODUCT_PREPROCESSED, because that product may be empty.
 */
static void add_depfile(struct parser *parser)
{
    const size_t index = parser->input.more_outputs.count;
    add_side_output(parser, SLANG_DEPFILE, PRODUCT_TEXT);
    if (index < parser->input.more_outputs.count)
        parser->input.more_outputs.items[index].product = PRODUCT_PREPROCESSED;
}

static void add_outputs(struct parser *parser)
{
    const struct named_outputs *named = &parser->outputs[SLANG_OUTPUT];
    if (named->count == 0 || (named->count == 1 && text_equal(named->items[0].path, "-"))) {
        add_standard_output(parser);
    } else {
        /* A SPIR-V module comes first, since only a request's first output is validated. */
        for (size_t i = 0; i < named->count; i++) {
            if (is_named_as_spirv(named->items[i]))
                add_main_output(parser, named->items[i]);
        }
        for (size_t i = 0; i < named->count; i++) {
            if (!is_named_as_spirv(named->items[i]))
                add_main_output(parser, named->items[i]);
        }
    }
    add_side_output(parser, SLANG_DEBUG_OUTPUT, PRODUCT_BINARY);
    add_side_output(parser, SLANG_REFLECTION, PRODUCT_TEXT);
    add_depfile(parser);
    /*
     * slangc names a separate debug file after a hash of all options, and puts that hash in the
     * module too.
     */
    if (parser->has_role[SLANG_SEPARATE_DEBUG] &&
        (!parser->has_role[SLANG_DEBUG_OUTPUT] || parser->has_role[SLANG_REFLECTION] ||
         parser->has_role[SLANG_EMBED]))
        refuse(parser, "the compiler chooses the name of a debug file");
}

/* Slang keeps the first value of a macro, whereas a manifest would keep the last. */
static struct strings first_of_each_name(struct arena *arena, const struct strings *defines)
{
    struct table names = {0};
    struct strings kept = {0};
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        if (table_add(&names, (struct slice){define, strcspn(define, "=")}))
            VEC_PUSH(arena, &kept, define);
    }
    table_close(&names);
    return kept;
}

const struct parsed_command *slang_command_parse(struct arena *arena, struct sources *sources,
                                                 const char *folder,
                                                 const struct strings *arguments)
{
    (void)sources;
    (void)folder;
    struct parser parser = {.arena = arena, .input.path_effect = ""};
    for (size_t i = 0; i < arguments->count; i++)
        take_option(&parser, slang_option_take(arguments, &i));
    struct parsed_command *command = ARENA_NEW(arena, struct parsed_command, 1);
    struct parsed_input *input = &parser.input;
    if (input->source_name == NULL) {
        refuse(&parser, "the command has no source file");
    } else {
        add_outputs(&parser);
        input->module_defines = first_of_each_name(arena, &input->defines);
        input->shows_location =
            parser.has_role[SLANG_DEBUG] || parser.has_role[SLANG_SEPARATE_DEBUG];
        /* These outputs may depend on a path in a form that a search for the path cannot find. */
        input->is_debug = input->shows_location || parser.has_role[SLANG_EMBED] ||
                          input->output.product == PRODUCT_RIFF;
        VEC_PUSH(arena, &command->inputs, *input);
    }
    command->why_not_plain = parser.why_not_plain;
    return command;
}
