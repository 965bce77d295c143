/* Turns recorded calls into variants: a name, a source and arguments for each module they made. */
#pragma once

#include "client/compilers/call_file.h"
#include "client/import/draft.h"

struct imported {
    struct import_choices variants;
    struct variant_origins origins; /* one for each variant */
    const char *output_folder;      /* the deepest folder that holds all of the calls' outputs */
    struct strings notes; /* "PATH:LINE: TEXT", for each call that is left out or changed */
    bool is_incomplete;   /* a call was left out that may have made a module */
};

/*
 * Fills `imported` from the calls. `setup` gives the working folder, and the compiler of lines that
 * name none. `path` is for messages. Returns an error message if no manifest can be made, and
 * otherwise null.
 */
const char *import_calls(struct imported *imported, struct arena *arena, const struct setup *setup,
                         const char *path, const struct recorded_calls *calls);
