/* Suggests the name that a user probably meant to type. */
#pragma once

#include "proto/base/arena.h"

/* Returns "; did you mean 'NAME'?" for the closest of `names`, or "" if none is close enough. */
const char *suggest_nearest(struct arena *arena, const char *typed, const struct strings *names);
