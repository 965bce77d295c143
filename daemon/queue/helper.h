/* A helper (shaderd --serve-queue) compiles other machines' misses until it gets a signal. */
#pragma once

#include "proto/program/settings.h"

/*
 * Serves the queue that the settings name, with the settings' toolchain and `more_toolchains`.
 * Returns the exit status.
 */
int helper_run(const struct strings *more_toolchains, struct settings *settings);
