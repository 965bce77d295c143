/* POSIX leaves the declaration of `environ` to the program. Only some C libraries make it too. */
#pragma once

extern char **environ; // NOLINT(readability-redundant-declaration)
