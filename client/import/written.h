/* A module that a recorded call wrote. */
#pragma once

#include "client/compilers/call_file.h"

struct written {
    const struct recorded_call *call;
    const struct compiler *compiler;
    const struct parsed_input *input;
    const char *folder; /* the call's working folder */
    const char *source; /* absolute */
    const char *output; /* absolute */
};

struct written_modules {
    VEC_FIELDS(struct written);
};

/* Returns `path`, which starts at `folder`, as an absolute path without any "." or "..". */
const char *written_absolute_path(struct arena *arena, const char *folder, const char *path);

/*
 * Returns `path`, one of the call's paths, as it must be written in a manifest in the folder
 * `here`.
 */
const char *written_respell(struct arena *arena, const struct written *module, const char *here,
                            const char *path);
