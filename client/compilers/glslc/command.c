#include "client/compilers/glslc/command.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

static void complain(struct glslc_command *command, const char *problem)
{
    if (command->flags.problem == NULL)
        command->flags.problem = problem;
}

static void set_dependencies(struct glslc_command *command, enum glslc_dependencies dependencies)
{
    if (command->dependencies != DEPENDENCIES_NONE)
        complain(command,
                 "both -M (or -MM) and -MD are specified. Only one should be used at one time.");
    command->dependencies = dependencies;
}

static bool take_switch(struct glslc_command *command, struct arena *arena, const char *argument)
{
    if (text_equal(argument, "-c")) {
        command->is_separate = true;
    } else if (text_equal(argument, "-S")) {
        command->disassembles = true;
    } else if (text_equal(argument, "-E")) {
        command->preprocesses = true;
    } else if (text_equal(argument, "-M") || text_equal(argument, "-MM")) {
        command->preprocesses = true;
        options_add(&command->flags.options, arena, "-w");
        set_dependencies(command, DEPENDENCIES_AS_OUTPUT);
    } else if (text_equal(argument, "-MD")) {
        set_dependencies(command, DEPENDENCIES_BESIDE);
    } else {
        return false;
    }
    return true;
}

static bool take_choice(struct glslc_command *command, const char *argument)
{
    static const struct {
        const char *spelling;
        enum glslc_goal goal;
        enum glslc_format format;
    } choices[] = {
        {"-h", GOAL_HELP, FORMAT_UNSET},
        {"--help", GOAL_HELP, FORMAT_UNSET},
        {"--version", GOAL_VERSION, FORMAT_UNSET},
        {"--show-limits", GOAL_LIMITS, FORMAT_UNSET},
        {"-mfmt=bin", GOAL_COMPILE, FORMAT_BINARY},
        {"-mfmt=num", GOAL_COMPILE, FORMAT_NUMBERS},
        {"-mfmt=c", GOAL_COMPILE, FORMAT_C},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!text_equal(argument, choices[i].spelling))
            continue;
        if (choices[i].goal == GOAL_COMPILE)
            command->format = choices[i].format;
        else if (command->goal == GOAL_COMPILE)
            command->goal = choices[i].goal;
        return true;
    }
    return false;
}

static bool take_name(struct glslc_command *command, struct arena *arena,
                      const struct strings *arguments, size_t *index)
{
    const char *argument = arguments->items[*index];
    const bool is_output = text_after(argument, "-o") != NULL;
    if (!is_output && !text_equal(argument, "-MF") && !text_equal(argument, "-MT"))
        return false;
    const char *value = glslc_option_value(arguments, index, is_output ? "-o" : argument);
    if (value == NULL || value[0] == '\0')
        complain(command, arena_printf(arena, "argument to '%s' is missing", argument));
    else if (is_output)
        command->output = value;
    else
        *(argument[2] == 'F' ? &command->depfile : &command->target) = value;
    return true;
}

static void take_input(struct glslc_command *command, struct arena *arena, const char *name)
{
    for (size_t i = 0; text_equal(name, "-") && i < command->inputs.count; i++) {
        if (text_equal(command->inputs.items[i].name, "-"))
            complain(command,
                     "specifying standard input \"-\" as input more than once is not allowed.");
    }
    VEC_PUSH(arena, &command->inputs, (struct glslc_input){name, command->flags.options.count});
}

static void check(struct glslc_command *command)
{
    const bool is_several = command->inputs.count > 1;
    const bool names_dependencies = command->depfile != NULL || command->target != NULL;
    const bool is_text = command->disassembles || command->preprocesses;
    const bool goes_to_stdout = command->output == NULL || text_equal(command->output, "-");
    if (command->inputs.count == 0)
        complain(command, "no input files");
    if (is_several && !is_text && !command->is_separate)
        complain(
            command,
            "linking multiple files is not supported yet. Use -c to compile files individually.");
    if (is_several && (command->preprocesses ? !goes_to_stdout : command->output != NULL))
        complain(command, "cannot specify -o when generating multiple output files");
    if (names_dependencies && command->dependencies == DEPENDENCIES_NONE)
        complain(command, "to generate dependencies you must specify either -M (-MM) or -MD");
    if (names_dependencies && is_several)
        complain(command, "to specify dependency info file name or dependency info target, only "
                          "one input file is allowed.");
    if (is_text && command->format != FORMAT_UNSET)
        complain(command, "-mfmt cannot be used with -E, -M or -S");
}

const char *glslc_command_stem(const struct glslc_command *command, struct arena *arena,
                               const char *input)
{
    if (command->output != NULL && !command->preprocesses)
        return command->output;
    /* glslc keeps the input's extension only if it is vert, tesc, tese, geom, frag or comp. */
    const enum stage stage = stage_from_extension(path_extension(input));
    const char *dot = stage != STAGE_NONE && stage <= STAGE_COMPUTE ? NULL : strrchr(input, '.');
    const char *name =
        arena_printf(arena, "%.*s%s", (int)(dot != NULL ? (size_t)(dot - input) : strlen(input)),
                     input, command->disassembles && !command->preprocesses ? ".spvasm" : ".spv");
    const char *backslash = strrchr(path_name(name), '\\');
    return backslash != NULL ? backslash + 1 : path_name(name);
}

static const char *output_for(const struct glslc_command *command, struct arena *arena,
                              const char *input)
{
    if (command->output != NULL)
        return command->output;
    if (command->preprocesses)
        return "-";
    return command->is_separate || command->disassembles ? glslc_command_stem(command, arena, input)
                                                         : "a.spv";
}

static enum product product_for(const struct glslc_command *command, enum product binary)
{
    if (!command->preprocesses && !command->disassembles)
        return binary;
    if (binary == PRODUCT_ASSEMBLED)
        return PRODUCT_NONE;
    return command->preprocesses ? PRODUCT_PREPROCESSED : PRODUCT_DISASSEMBLY;
}

static struct parsed_input parse_input(const struct glslc_command *command, struct arena *arena,
                                       const struct glslc_input *input)
{
    struct glslc_flags flags = command->flags;
    flags.options = (struct options){0};
    for (size_t i = 0; i < command->flags.options.count; i++) {
        const struct option option = command->flags.options.items[i];
        if (i < input->options_before || !option_is_per_input(option.id))
            VEC_PUSH(arena, &flags.options, option);
    }
    const bool is_stdin = text_equal(input->name, "-");
    struct parsed_input parsed =
        glslc_flags_for_source(&flags, arena, is_stdin ? STDIN_NAME : input->name);
    parsed.is_stdin = is_stdin;
    parsed.product = product_for(command, parsed.product);
    const bool is_hex = command->format == FORMAT_NUMBERS || command->format == FORMAT_C;
    parsed.output = (struct expected_output){
        .path = output_for(command, arena, input->name),
        .product = is_hex && parsed.product == PRODUCT_MODULE ? PRODUCT_HEX : parsed.product,
        .is_certain = flags.problem == NULL && !(is_hex && parsed.product == PRODUCT_ASSEMBLED),
    };
    return parsed;
}

const struct parsed_command *glslc_command_parse(struct arena *arena, struct sources *sources,
                                                 const char *folder,
                                                 const struct strings *arguments)
{
    struct glslc_command *command = ARENA_NEW(arena, struct glslc_command, 1);
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        /*
         * Only -flimit-file is resolved against `folder`, because the parser reads that file. Every
         * other path stays as it was typed.
         */
        const char *base = text_after(argument, "-flimit-file") != NULL ? folder : "";
        if (argument[0] != '-' || argument[1] == '\0') {
            take_input(command, arena, argument);
        } else if (!glslc_flags_take(&command->flags, arena, sources, base, arguments, &i) &&
                   !take_name(command, arena, arguments, &i) &&
                   !take_switch(command, arena, argument) && !take_choice(command, argument)) {
            command->parsed.why_not_plain = "an option is not known";
            complain(command, arena_printf(arena, "unknown argument: '%s'", argument));
        }
    }
    check(command);
    if (command->goal != GOAL_COMPILE)
        command->parsed.why_not_plain = "help, version or limits";
    else if (command->flags.problem != NULL && command->parsed.why_not_plain == NULL)
        command->parsed.why_not_plain = "the command line is not valid";
    for (size_t i = 0; command->goal == GOAL_COMPILE && i < command->inputs.count; i++)
        VEC_PUSH(arena, &command->parsed.inputs,
                 parse_input(command, arena, &command->inputs.items[i]));
    return &command->parsed;
}

const struct glslc_command *glslc_command_of(const struct parsed_command *parsed)
{
    return CONTAINER_OF(mem_unconst(parsed), struct glslc_command, parsed);
}
