/*
 * glslang has one set of built-in symbol tables for each language version and target. This makes
 * the command that builds the set which a request needs, and does nothing else.
 */
#pragma once

#include "proto/request.h"

/* The command's shader includes this, so the compiler opens it as soon as the tables exist. */
#define TABLE_COMMAND_HEADER "shaderd-tables-are-built"

/* Requests with equal commands use the same tables. */
struct table_command {
    struct strings arguments; /* without the program */
    const char *shader;       /* for its standard input */
    const char *description;  /* for reports, such as "#version 450 -V" */
};

/* Whether compilers of this kind are built on glslang, and so have such a command. */
bool table_command_exists(enum dialect dialect);

struct table_command table_command_for(struct arena *arena, const struct request *request);
