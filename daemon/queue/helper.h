/* shaderd --serve-queue: compiles other machines' misses, until a signal. */
#pragma once

#include "proto/program/settings.h"

/* Serves the settings' queue with their toolchain and `more_toolchains`. Returns the exit status.
 */
int helper_run(const struct strings *more_toolchains, struct settings *settings);
