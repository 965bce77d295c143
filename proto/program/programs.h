/* Finds shaderd's programs, whose paths relative to each other are the same in any installation. */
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
    PROGRAM_FORK_SERVER, /* a shared library that is preloaded into a compiler */
};

/*
 * Returns the path of one of shaderd's programs. `bin_folder` is the folder that holds the daemon,
 * or null for the folder of the running program.
 */
const char *programs_find(struct arena *arena, const char *bin_folder, enum program program);
