/* Turns the arguments of a recorded compiler call into the flags and defines of a manifest. */
#pragma once

#include "client/import/choice.h"
#include "client/import/written.h"

/*
 * Returns the arguments that make `module`. `known` is as for argument_set_add(), and `here` is the
 * manifest's folder.
 */
struct argument_set call_arguments_of(struct arena *arena, struct table *known,
                                      const struct written *module, const char *here);
