/* Gives a folder a second, short path for a moment. A socket's path may have only 103 bytes. */
#pragma once

#include "proto/platform/handle.h"

enum { SHORT_PATH_SIZE = 64 };

/* A zero-filled struct is closed. */
struct short_path {
    char text[SHORT_PATH_SIZE];
    struct handle folder; /* open if the system reaches the folder through a descriptor */
};

/* Returns 0 or an errno value. Close the struct in either case. */
int short_path_open(struct short_path *path, const char *folder);
void short_path_close(struct short_path *path);
