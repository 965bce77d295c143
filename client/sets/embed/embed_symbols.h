/* Makes sure that every name which a set defines in C can be defined, before anything is written.
 */
#pragma once

#include "client/sets/embed/embed.h"

/*
 * Call it once all the files and features have been added. It sorts the files, and names the
 * look-ups. Returns the first name that clashes, as a mistake at its place in the manifest; or
 * null.
 *
 * A look-up never causes a mistake. It is left out of the header if one of its names is taken, so
 * that every name which a variant could have without look-ups stays free.
 */
const char *embed_symbols_settle(struct embed *embed);
