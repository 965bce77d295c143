/*
 * Checks, before anything is written, that no C name of an embedded set is reserved or used twice.
 */
#pragma once

#include "client/sets/embed/embed.h"

/*
 * Call this once all the files and features have been added. It sorts the files, and names the
 * look-up functions. Returns an error message for the first name that clashes, with its place in
 * the manifest; or null.
 *
 * A look-up function never causes an error. It is left out of the header if one of its names is
 * taken, so look-ups do not restrict the names of variants.
 */
const char *embed_symbols_settle(struct embed *embed);
