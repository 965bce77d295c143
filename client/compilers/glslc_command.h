/* glslc's command line. */
#pragma once

#include "client/compilers/glslc_flags.h"

enum glslc_goal { GOAL_COMPILE, GOAL_HELP, GOAL_VERSION, GOAL_LIMITS };
enum glslc_format { FORMAT_UNSET, FORMAT_BINARY, FORMAT_NUMBERS, FORMAT_C };
enum glslc_dependencies { DEPENDENCIES_NONE, DEPENDENCIES_AS_OUTPUT, DEPENDENCIES_BESIDE };

struct glslc_input {
    const char *name;      /* "-" for standard input */
    size_t options_before; /* some options apply to later inputs only */
};

struct glslc_command {
    enum glslc_goal goal;
    struct glslc_flags flags; /* its `problem` stands for the whole command */
    bool has_unknown_option;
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

/* Borrows the arguments. */
void glslc_command_parse(struct glslc_command *command, struct arena *arena,
                         struct sources *sources, const struct strings *arguments);

/* The flags as they stand for one input. */
struct glslc_flags glslc_command_flags(const struct glslc_command *command, struct arena *arena,
                                       const struct glslc_input *input);

/* Where an input's output goes. */
const char *glslc_command_output(const struct glslc_command *command, struct arena *arena,
                                 const char *input);

/* The name that its depfile, and the target in it, are made from. */
const char *glslc_command_stem(const struct glslc_command *command, struct arena *arena,
                               const char *input);
