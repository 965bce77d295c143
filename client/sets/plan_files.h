/* Works out which files each variant of a plan has. */
#pragma once

#include "client/sets/manifest/resolve.h"

/*
 * Sets the extension of each variant's file, and the names of the files that its steps write. Also
 * checks the flags, defines and steps that could not be checked until {AXIS} was expanded. Returns
 * the first error, or null.
 */
const char *plan_files_name(struct variants *variants, struct arena *arena,
                            const struct resolver *resolver);
