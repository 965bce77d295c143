/* Turns a DXC command line into the request that it needs. */
#pragma once

#include "client/exec/compiler.h"

/* In a manifest, this flag chooses DXIL. DXC has no such option, because DXIL is its default. */
#define DXC_DXIL_FLAG "-dxil"

struct dxc_command {
    struct parsed_command parsed; /* always has one input */
    const char *depfile_target;   /* the value of -Fo in a command that makes a depfile, or null */
};

/* Implements the `parse` operation of struct compiler. */
const struct parsed_command *dxc_command_parse(struct arena *arena, struct sources *sources,
                                               const char *folder, const struct strings *arguments);

const struct dxc_command *dxc_command_of(const struct parsed_command *parsed);

/*
 * Returns the path that a request gives to -Fo in place of `depfile_target`. In a command that
 * lists dependencies, DXC only prints that path as the depfile's target. No file can be created at
 * the returned path. If some release of DXC did try to write the module there, it would fail, and
 * the command would then run as typed.
 */
const char *dxc_command_stand_in_target(struct arena *arena);
