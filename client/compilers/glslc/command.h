/* Parses glslc's command line. */
#pragma once

#include "client/compilers/glslc/flags.h"

enum glslc_goal { GOAL_COMPILE, GOAL_HELP, GOAL_VERSION, GOAL_LIMITS };
enum glslc_format { FORMAT_UNSET, FORMAT_BINARY, FORMAT_NUMBERS, FORMAT_C };
enum glslc_dependencies { DEPENDENCIES_NONE, DEPENDENCIES_AS_OUTPUT, DEPENDENCIES_BESIDE };

struct glslc_input {
    const char *name; /* "-" for standard input */
    /* How many options precede this input. Some options apply only to the inputs after them. */
    size_t options_before;
};

struct glslc_command {
    struct parsed_command parsed;
    enum glslc_goal goal;
    /* Its `problem` holds the first error in the whole command line, not only in these flags. */
    struct glslc_flags flags;
    VEC(struct glslc_input) inputs;
    const char *output; /* null for the default */
    bool is_separate;   /* -c */
    bool disassembles;
    bool preprocesses;
    enum glslc_format format;
    enum glslc_dependencies dependencies;
    const char *depfile;
    const char *target;
};

/*
 * glslc_command_parse() implements the `parse` operation of struct compiler. glslc_command_of()
 * returns the whole command that contains a result of that operation.
 */
const struct parsed_command *glslc_command_parse(struct arena *arena, struct sources *sources,
                                                 const char *folder,
                                                 const struct strings *arguments);
const struct glslc_command *glslc_command_of(const struct parsed_command *parsed);

/* Returns the name from which glslc derives an input's depfile and the target in that depfile. */
const char *glslc_command_stem(const struct glslc_command *command, struct arena *arena,
                               const char *input);
