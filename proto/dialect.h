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
    const char *name; /* the name that marks a program's file name as this dialect's */
    /* The value of a manifest's `compiler`, or null for a tool such as spirv-opt. */
    const char *manifest_name;

    /* The daemon uses the next three members to work out a toolchain's identity. */
    /* Text that occurs in the executable of every release. */
    const char *executable_mark;
    /* Text that occurs only in the executable or library that holds the compiler's own code. */
    const char *code_mark;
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
    /* Reordering defines that have different names never changes the module. */
    bool ignores_define_order;
    /*
     * The compiler looks for an include in the folder of every file in the chain of includes, and
     * not only in the folder of the file that has the #include.
     */
    bool searches_all_includers;
    /*
     * The compiler spells an include as folder, slash and name, even if the folder ends with a
     * slash. It also turns each backslash into a slash.
     */
    bool always_adds_slash;
    /* The folder that the compiler gives to a file whose path has no slash, such as "" or ".". */
    const char *current_folder;
};

const struct dialect_rules *dialect_rules(enum dialect dialect);

/* Returns whether the file name of `path` contains a dialect's name. */
bool dialect_is_named_in(const char *path);

/* Returns whether the file name of `path` starts with "glsl" or with its dialect's name. */
bool dialect_starts_name(const char *path);

/* Returns the dialect that the file name of `path` names, or glslc if it names none. */
enum dialect dialect_of_program(const char *path);
