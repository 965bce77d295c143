/* Prints a plan's variants for libshaderd. */
#pragma once

#include "client/sets/build.h"

/*
 * Plans the build, and writes the listing (client/variant/listing.h) to standard output. An error
 * in the manifest goes into the listing. Returns the exit status.
 */
int plan_listing_print(struct build *build);
