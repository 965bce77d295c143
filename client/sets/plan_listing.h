/* Prints a plan's variants for libshaderd. */
#pragma once

#include "client/sets/build.h"

/* Plans the build's manifest, and writes its listing, with any mistake, to standard output. */
int plan_listing_print(struct build *build);
