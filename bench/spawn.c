/*
 * bench-spawn JOBS FILE: runs each line of FILE, JOBS at a time, as a build tool would. With one
 * job, it prints the microseconds that each took.
 */
#include "bench/lines.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void reap(void)
{
    int status = 0;
    if (wait(&status) < 0 || status != 0)
        bench_fail("a command", "it failed");
}

int main(int argc, char **argv)
{
    uint64_t jobs = 0;
    if (argc != 3 || !text_to_number(argv[1], 10, INT16_MAX, &jobs) || jobs == 0)
        bench_fail("usage", "bench-spawn JOBS FILE");
    struct arena arena = {0};
    struct lines lines = lines_read(&arena, argv[2]);
    uint64_t running = 0;
    for (size_t i = 0; i < lines.count; i++) {
        struct strings *words = &lines.items[i];
        VEC_PUSH(&arena, words, NULL);
        const uint64_t started_us = clock_now_us();
        if (posix_spawn(NULL, words->items[0], NULL, NULL, mem_unconst(words->items), environ) != 0)
            bench_fail(words->items[0], "it cannot be run");
        for (running++; running >= jobs; running--)
            reap();
        if (jobs == 1)
            printf("%" PRIu64 "\n", clock_now_us() - started_us);
    }
    for (; running > 0; running--)
        reap();
    arena_close(&arena);
    return EXIT_SUCCESS;
}
