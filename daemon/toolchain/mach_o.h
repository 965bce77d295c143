/*
 * Reads the load commands of Mach-O files, the programs and libraries of macOS. This code needs no
 * header of Apple's, so that it can be tested on every system.
 */
#pragma once

#include "proto/base/arena.h"

enum mach_o_cpu { MACH_O_X86_64 = 0x01000007, MACH_O_ARM64 = 0x0100000C };

struct mach_o_import {
    const char *name; /* the library's install name, such as "@rpath/libshaderc_shared.1.dylib" */
    bool is_optional; /* the file loads even if the library is missing */
};

struct mach_o {
    bool is_program;
    VEC(struct mach_o_import) imports;
    struct strings run_paths; /* the folders that "@rpath" stands for */
};

/*
 * Reads the code for `cpu` from a 64-bit file or a universal file. Returns false if the bytes hold
 * no such code, or if they are damaged.
 */
bool mach_o_read(struct arena *arena, struct slice bytes, enum mach_o_cpu cpu, struct mach_o *file);
