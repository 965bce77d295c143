/* What to start. */
#pragma once

#include "proto/base/arena.h"

struct process_spec {
    struct strings arguments;   /* the first is the program's path */
    const char *name;           /* its argv[0]; null for that path */
    struct strings environment; /* NAME=VALUE, set on top of ours */
    const struct slice *input;  /* its standard input; null to share ours */
    const char *folder;         /* its working folder; null to share ours */
};
