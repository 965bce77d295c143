/* A file of commands, for the benchmark's programs. */
#pragma once

#include "proto/base/arena.h"

struct lines {
    VEC_FIELDS(struct strings);
};

/* Exits if the file cannot be read, or holds no command. */
struct lines lines_read(struct arena *arena, const char *path);

_Noreturn void bench_fail(const char *subject, const char *problem);
