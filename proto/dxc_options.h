/*
 * Splits a DXC command line into options, as DXC's own parser does. The client and the resident
 * worker share this parser. An option that reads another file, prints a report, or loads another
 * library (-external) is parsed as DXC_UNKNOWN. The client then runs the real compiler on the
 * command as typed, and caches nothing.
 */
#pragma once

#include "proto/base/arena.h"

enum dxc_role {
    DXC_UNKNOWN,
    DXC_SOURCE,
    DXC_PLAIN, /* the option goes to the compiler's library, and shaderd only passes it on */
    DXC_DEFINE,
    DXC_INCLUDE_DIR,
    DXC_PROFILE,
    DXC_ENTRY_POINT,
    DXC_SPIRV,
    DXC_TARGET_ENVIRONMENT,
    DXC_DEBUG,      /* the outputs may hold the sources, their paths and the command line */
    DXC_HIGH_LEVEL, /* -fcgl, whose output is bare bitcode that contains paths */
    DXC_NO_WARNINGS,
    DXC_EXECUTABLE_WORK, /* the executable does part of this option's work, so a worker cannot */

    /* These options choose what is written. None of them takes a path. */
    DXC_PREPROCESS,
    DXC_PRINT_DEPENDENCIES,
    DXC_WRITE_DEPENDENCIES,
    DXC_VARIABLE_NAME,
    DXC_PRESENTATION, /* -nologo, or an option such as -Ni that only formats a disassembly */

    /* These options name outputs. A request lists its outputs in this order. */
    DXC_OBJECT,
    DXC_HEADER,
    DXC_LISTING,
    DXC_REFLECTION,
    DXC_ROOT_SIGNATURE,
    DXC_SHADER_HASH,
    DXC_DEBUG_FILE,
    DXC_PREPROCESSED_FILE,
    DXC_DEPFILE,
    DXC_ROLE_COUNT,
};

enum { DXC_FIRST_OUTPUT = DXC_OBJECT };

struct dxc_option {
    enum dxc_role role;
    /*
     * The option's name as it was typed, followed by its values. A value that was attached to the
     * name is split off if DXC also accepts the value as a separate word, as with -DNAME.
     */
    struct strings words;
    const char *value; /* the last item of `words` */
};

struct dxc_options {
    VEC_FIELDS(struct dxc_option);
    size_t counts[DXC_ROLE_COUNT];
    const char *values[DXC_ROLE_COUNT]; /* the value of the last option of each role, or null */
};

/* Reads the option at `*index`, and leaves `*index` on its last word. Borrows the words. */
struct dxc_option dxc_option_take(struct arena *arena, const struct strings *words, size_t *index);

/* Parses a whole command line. Like DXC, it skips an empty word that is not an option's value. */
struct dxc_options dxc_options_parse(struct arena *arena, const struct strings *words);

/* Returns whether the command makes a depfile. DXC then compiles nothing. */
bool dxc_options_list_dependencies(const struct dxc_options *options);
