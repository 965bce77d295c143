#include "proto/platform/posix/utility.h"

#include "proto/base/mem.h"
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

pid_t utility_start(const char *const *arguments, struct handle input, struct handle output)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    const struct handle streams[] = {input, output, {0}};
    int error = 0;
    for (int fd = 0; fd < (int)COUNT_OF(streams) && error == 0; fd++) {
        error = handle_is_open(streams[fd])
                    ? posix_spawn_file_actions_adddup2(&actions, descriptor_of(streams[fd]), fd)
                    : posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
    pid_t id = 0;
    if (error == 0)
        error = posix_spawn(&id, arguments[0], &actions, NULL, mem_unconst(arguments),
                            (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? id : 0;
}

void utility_reap(pid_t id)
{
    while (waitpid(id, NULL, 0) < 0 && errno == EINTR)
        continue;
}
