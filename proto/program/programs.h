/* Finds shaderd's programs, which keep their places relative to each other wherever they are. */
#pragma once

#include "proto/base/arena.h"

enum program {
    PROGRAM_DAEMON,
    PROGRAM_CLIENT,
    PROGRAM_BUILTIN,
    PROGRAM_LOADER,
    PROGRAM_DXC_WORKER,
    PROGRAM_SLANG_WORKER,
    PROGRAM_VALIDATOR,
    PROGRAM_REFLECTOR,
    PROGRAM_FORK_SERVER, /* a library */
};

/*
 * Returns the path of one of shaderd's programs. `bin_folder` is the folder that holds the daemon,
 * or null for the folder of the running program.
 */
const char *programs_find(struct arena *arena, const char *bin_folder, enum program program);
