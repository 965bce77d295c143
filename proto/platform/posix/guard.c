#include "proto/platform/posix/guard.h"

#include "proto/base/mem.h"
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the guard's id, or 0 if it could not be started. */
static uint32_t start_shell(uint32_t child, struct handle input)
{
    struct arena arena = {0};
    const char *const arguments[] = {"/bin/sh", "-c", "read -r line; kill -KILL $0 2>/dev/null",
                                     arena_printf(&arena, "%u", child), NULL};
    pid_t guard = 0;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) == 0) {
        if (posix_spawn_file_actions_adddup2(&actions, descriptor_of(input), STDIN_FILENO) != 0 ||
            posix_spawn(&guard, arguments[0], &actions, NULL, mem_unconst(arguments),
                        (char *[]){NULL}) != 0)
            guard = 0;
        posix_spawn_file_actions_destroy(&actions);
    }
    arena_close(&arena);
    return (uint32_t)guard;
}

void guard_start(struct process *child)
{
    struct handle ends[2];
    if (descriptor_new_pipe(ends) == 0 && descriptor_lift(&ends[0]) == 0 &&
        descriptor_lift(&ends[1]) == 0)
        child->guard.id = start_shell(child->id, ends[0]);
    child->guard.pipe = ends[1];
    handle_close(&ends[0]);
}

void guard_stop(struct process *child)
{
    const pid_t guard = (pid_t)child->guard.id;
    if (guard != 0 && kill(guard, SIGKILL) == 0) {
        while (waitpid(guard, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    handle_close(&child->guard.pipe);
}
