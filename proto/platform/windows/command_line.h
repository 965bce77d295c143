/* What CreateProcessW() takes in place of two arrays of strings. */
#pragma once

#include "proto/platform/windows/win32.h"

/*
 * The line that the program splits into `arguments` again. For a batch file it is a line for
 * cmd.exe. Null if it cannot be written: cmd.exe has no way to take a line break.
 */
wchar_t *command_line_join(struct arena *arena, const struct strings *arguments);

/* The program that takes that line. */
wchar_t *command_line_program(struct arena *arena, const struct strings *arguments);

/* Our environment, with the NAME=VALUE entries of `overrides` set on top of it. */
wchar_t *command_line_environment(struct arena *arena, const struct strings *overrides);
