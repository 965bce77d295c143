/*
 * Finds the sources that a build seems to have generated. A manifest runs no generator, so such
 * sources go stale once the manifest has replaced that build.
 */
#pragma once

#include "client/import/written.h"

struct generated_sources {
    const struct written *first;
    const char *evidence; /* why the source of `first` seems generated, as a clause */
    size_t count;         /* how many different sources seem generated */
};

/*
 * Returns the modules' sources that seem generated. `here` is the working folder, and
 * `output_folder` is the deepest folder that holds all outputs.
 */
struct generated_sources generated_find(struct arena *arena, struct sources *sources,
                                        const struct written_modules *modules, const char *here,
                                        const char *output_folder);
