/*
 * POSIX sends no signal when a parent ends. A compiler therefore gets a guard (see guard.h), and a
 * worker polls its parent's id on a thread.
 */
#include "proto/platform/posix/lifetime.h"

#include "proto/platform/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { PARENT_POLL_MS = 200 };

static pid_t first_parent;

pid_t lifetime_parent(void)
{
    return 0;
}

bool lifetime_prepare_child(pid_t parent)
{
    (void)parent;
    return true;
}

struct handle lifetime_open_exit(pid_t child)
{
    (void)child;
    return (struct handle){0};
}

static void *wait_for_parent(void *unused)
{
    (void)unused;
    while (getppid() == first_parent)
        clock_sleep_ms(PARENT_POLL_MS);
    _exit(EXIT_FAILURE);
}

void lifetime_end_with_parent(void)
{
    first_parent = getppid();
    pthread_t thread;
    if (pthread_create(&thread, NULL, wait_for_parent, NULL) == 0)
        pthread_detach(thread);
}
