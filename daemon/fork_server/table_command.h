/*
 * glslang has one set of built-in symbol tables for each language version and target. This module
 * makes a compiler command that builds the set which a request needs, and does nothing else.
 */
#pragma once

#include "proto/request.h"

/*
 * The command's shader includes a header of this name. The compiler opens the header only after it
 * has built the tables, so that fopen() call shows that the tables are ready.
 */
#define TABLE_COMMAND_HEADER "shaderd-tables-are-built"

/*
 * A compiler command that builds one set of symbol tables. Requests with equal commands use the
 * same tables.
 */
struct table_command {
    struct strings arguments; /* without the program's name */
    const char *shader;       /* the text for the command's standard input */
    const char *description;  /* for reports, such as "#version 450 -V" */
};

/* Returns whether compilers of this dialect are built on glslang, and so have a table command. */
bool table_command_exists(enum dialect dialect);

struct table_command table_command_for(struct arena *arena, const struct request *request);
