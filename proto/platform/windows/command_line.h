/* Builds the command line and the environment block that CreateProcessW() takes. */
#pragma once

#include "proto/platform/windows/win32.h"

/*
 * Returns a command line that the program will split back into `arguments`. For a batch file, the
 * line is for cmd.exe, and the result is null if an argument has a line break, which cmd.exe cannot
 * take.
 */
wchar_t *command_line_join(struct arena *arena, const struct strings *arguments);

/* Returns the program that takes the command line, which is cmd.exe for a batch file. */
wchar_t *command_line_program(struct arena *arena, const struct strings *arguments);

/* Returns this process's environment, with the NAME=VALUE entries of `overrides` applied. */
wchar_t *command_line_environment(struct arena *arena, const struct strings *overrides);
