/*
 * A dialect is one kind of compiler or tool, with its own command line and its own rules for
 * includes. This file holds what keys and the daemon need to know of each dialect. The rest is in
 * client/compilers/.
 */
#pragma once

#include "proto/program/programs.h"

/* These numbers are stored in keys, so add new dialects at the end. */
enum dialect {
    DIALECT_GLSLC,
    DIALECT_GLSLANG,
    DIALECT_SPIRV_OPT,
    DIALECT_SPIRV_CROSS,
    DIALECT_DXC,
    DIALECT_SLANG,
    DIALECT_COUNT,
};

/* A worker program that keeps a compiler resident by loading the library that holds its code. */
struct dialect_worker {
    enum program program;
    uint64_t usual_bytes; /* how much memory one such worker keeps between compiles */
};

struct dialect_rules {
    const char *name;          /* part of the file name of every such program */
    const char *manifest_name; /* the value of a manifest's `compiler`; null for a tool */

    /* How the daemon works out a toolchain's identity. */
    const char *executable_mark; /* text that every release has in its executable */
    const char *code_mark; /* text that only the file with the compiler's own code has in it */
    /*
     * The libraries that the program may load at run time, without prefix, version or suffix. The
     * list ends with null, and may itself be null.
     */
    const char *const *loaded_libraries;
    const struct dialect_worker *worker; /* null if there is no such worker */
    bool can_be_libshaderc; /* the dialect's flags are those that a libshaderc worker takes */

    /*
     * If this is true, a request lists its outputs, and every path at which the program could look
     * for an input (see proto/candidates.h). Its flags are the whole command line, with
     * placeholders for the paths (see proto/placeholders.h). Otherwise a request has one output and
     * a graph of includes, to which the remaining rules apply.
     */
    bool lists_candidates;
    bool ignores_define_order; /* the order of defines with different names changes no module */
    /*
     * The compiler looks for an include beside every file that led to the include, and not only
     * beside the last one.
     */
    bool searches_all_includers;
    /*
     * The compiler spells an include as folder, slash and name, even if the folder ends with a
     * slash. It also turns each backslash into a slash.
     */
    bool always_adds_slash;
    const char *current_folder; /* how the compiler spells the folder of a name without a slash */
};

const struct dialect_rules *dialect_rules(enum dialect dialect);

/* Returns whether the file name of `path` holds a dialect's name. */
bool dialect_is_named_in(const char *path);

/* Returns whether the file name of `path` starts as the name of a dialect's program does. */
bool dialect_starts_name(const char *path);

/* Returns the dialect that the file name of `path` names, or glslc if it names none. */
enum dialect dialect_of_program(const char *path);
