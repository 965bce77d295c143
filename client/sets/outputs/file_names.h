/* The names of all the files that one build writes, checked against each other before it starts. */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"

/* A zero-filled struct is empty. */
struct file_names {
    struct table files;
    struct table folders;
};

/* Adds a path below the output folder. Returns why it cannot exist beside the others, or null. */
const char *file_names_add(struct file_names *names, struct arena *arena, const char *name);

void file_names_close(struct file_names *names);
