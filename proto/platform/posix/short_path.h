/* Gives a folder a temporary short path, because a socket's path may have only 103 bytes. */
#pragma once

#include "proto/platform/handle.h"

enum { SHORT_PATH_SIZE = 64 };

/* A short path to a folder, in `text`. Closing a zero-filled struct does nothing. */
struct short_path {
    char text[SHORT_PATH_SIZE];
    struct handle folder; /* open only if `text` leads through a descriptor, as on Linux */
};

/* Returns 0 or an errno value. Close the struct in either case. */
int short_path_open(struct short_path *path, const char *folder);
void short_path_close(struct short_path *path);
