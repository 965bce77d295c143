/*
 * slangc's depfile names its outputs as they were typed, and its inputs by their real paths. A
 * result holds a portable form instead, with indexes into the request, so that it can serve another
 * checkout. Caches store that form, so this grammar is part of the caches' formats:
 *
 *   portable ::= (target (" " index of a file)* "\n")*
 *   target   ::= index of an output | "-"
 */
#pragma once

#include "proto/request.h"

/*
 * Returns the portable form of `depfile`, which slangc wrote in a run that used the request's
 * made-up output names. Returns an empty slice if the depfile has a path that the request lacks, or
 * cannot be parsed.
 */
struct slice slang_depfile_to_portable(struct arena *arena, const struct request *request,
                                       struct slice depfile);

/*
 * Turns the portable form back into the depfile that slangc would write. `output_paths` has the
 * path of each of the request's outputs.
 */
struct slice slang_depfile_from_portable(struct arena *arena, const struct request *request,
                                         struct slice portable, const char *const *output_paths);

/* Returns whether every input that the depfile lists is one of the request's files. */
bool slang_depfile_is_covered(struct arena *arena, const struct request *request,
                              struct slice depfile);
