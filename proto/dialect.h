/*
 * A dialect is one kind of compiler, with its own command line and its own rules for includes.
 * This is what keys and the daemon need to know of each. The rest is in client/compilers/.
 */
#pragma once

#include <stdbool.h>

/* These numbers are stored in keys: add to the end. */
enum dialect { DIALECT_GLSLC, DIALECT_GLSLANG, DIALECT_COUNT };

struct dialect_rules {
    const char *name;            /* part of the file name of every such compiler */
    const char *executable_mark; /* text that every release has in its executable */
    bool can_be_libshaderc;      /* its flags are those that a libshaderc worker takes */
    bool ignores_define_order;   /* of defines with different names */
    /* It looks for an include beside every file that led to it, and not only beside the last. */
    bool searches_all_includers;
    /* It spells an include as folder, slash and name, even after a slash, and makes \ into /. */
    bool always_adds_slash;
    const char *current_folder; /* how it spells the folder of a name that has no slash */
};

const struct dialect_rules *dialect_rules(enum dialect dialect);

/* Whether the file name of `path` holds a dialect's name. */
bool dialect_is_named_in(const char *path);

/* That dialect. Any other program, and a libshaderc, is taken for the first dialect. */
enum dialect dialect_of_program(const char *path);
