/* Finds the name that a mistyped one was meant to be. */
#pragma once

#include "proto/base/arena.h"

/* "; did you mean 'NAME'?" for the nearest of `names`, or "" if none is near. */
const char *suggest_nearest(struct arena *arena, const char *typed, const struct strings *names);
