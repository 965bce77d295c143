#include "bench/lines.h"

#include "proto/base/shell.h"
#include "proto/platform/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void bench_fail(const char *subject, const char *problem)
{
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

struct lines lines_read(struct arena *arena, const char *path)
{
    struct shell_reader reader = {0};
    const int error = file_read(arena, path, INT32_MAX, &reader.rest);
    if (error != 0)
        bench_fail(path, strerror(error));
    struct lines lines = {0};
    while (reader.rest.size > 0) {
        struct strings words = {0};
        const char *problem = shell_read_line(&reader, arena, &words);
        if (problem != NULL)
            bench_fail(path, problem);
        if (words.count > 0)
            VEC_PUSH(arena, &lines, words);
    }
    if (lines.count == 0)
        bench_fail(path, "it holds no command");
    return lines;
}
