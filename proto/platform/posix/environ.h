/*
 * POSIX leaves the declaration of `environ` to the program. Only some C libraries also declare it.
 */
#pragma once

extern char **environ; // NOLINT(readability-redundant-declaration)
