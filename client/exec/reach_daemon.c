#include "client/exec/reach_daemon.h"

#include "proto/base/clock.h"
#include "proto/base/process.h"
#include "proto/endpoint.h"
#include "proto/program/programs.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    START_PATIENCE_MS = 1000, /* for another client to start the daemon, or an old one to end */
    QUIET_PATIENCE_MS = 300,  /* the same, while nothing shows that either is happening */
    ENDING_BEATS = 10,        /* within that time: a daemon that ends beats every few ms */
    RETRY_MS = 2,
    MAX_MACHINES = 64,
    DAEMON_DESCRIPTORS = 32, /* with fewer, it would fail its clients, and slowly */
};

static const char *folder_of(struct arena *arena, const char *folder, unsigned machine)
{
    return machine == 1 ? folder : arena_printf(arena, "%s/machine-%u", folder, machine);
}

bool reach_daemon_is_alive(const char *folder, unsigned machine)
{
    struct arena arena = {0};
    const bool is_beating = endpoint_is_beating(folder_of(&arena, folder, machine));
    arena_close(&arena);
    return is_beating;
}

static int connect_patiently(const char *folder)
{
    int fd = endpoint_connect(folder);
    for (; fd == -EAGAIN && endpoint_is_beating(folder); fd = endpoint_connect(folder))
        clock_sleep_ms(RETRY_MS);
    return fd;
}

static bool found_nobody(int fd)
{
    return fd == -ENOENT || fd == -ECONNREFUSED;
}

/* The first daemon that answers, from the folder of `machine` on. */
static struct reached_daemon connect_from(const struct setup *setup, unsigned machine)
{
    struct arena arena = {0};
    struct reached_daemon reached = {.fd = -ENOENT};
    for (; found_nobody(reached.fd) && machine <= MAX_MACHINES; machine++) {
        const char *folder = folder_of(&arena, setup->folder, machine);
        reached = (struct reached_daemon){.fd = connect_patiently(folder), .machine = machine};
        if (reached.fd == -ENOENT && stamp_kind(stamp_of_path(folder)) == FILE_ABSENT)
            break;
    }
    arena_close(&arena);
    return reached;
}

struct reached_daemon reach_daemon_running(const struct setup *setup)
{
    return setup->folder != NULL ? connect_from(setup, 1) : (struct reached_daemon){.fd = -ENOENT};
}

static int start_daemon(const struct setup *setup, const char *mode, const char *folder,
                        const int *fds, size_t fd_count)
{
    if (process_descriptor_limit().hard < DAEMON_DESCRIPTORS)
        return EMFILE;
    struct arena arena = {0};
    struct strings arguments = {0};
    VEC_PUSH(&arena, &arguments, programs_find(&arena, setup->bin_folder, PROGRAM_DAEMON));
    VEC_PUSH(&arena, &arguments, mode);
    if (folder != NULL)
        VEC_PUSH(&arena, &arguments,
                 arena_printf(&arena, "%s=%s", setting_flag(SETTING_DIR), folder));
    const int error = process_detach(&arguments, fds, fd_count);
    arena_close(&arena);
    return error;
}

/* Returns a connection, or a negative errno value. Takes the lock's descriptor. */
static int start_shared(const struct setup *setup, const char *folder, int lock_fd)
{
    int socket_fd = endpoint_listen(folder);
    const int error =
        socket_fd < 0 ? -socket_fd
                      : start_daemon(setup, "--detached", folder, (int[]){socket_fd, lock_fd}, 2);
    file_close(&socket_fd);
    file_close(&lock_fd);
    return error != 0 ? -error : connect_patiently(folder);
}

/* Gives -EREMOTE if the folder's lock stays held by a daemon that does not answer here. */
static struct reached_daemon reach_daemon_folder(const struct setup *setup, const char *folder,
                                                 unsigned machine)
{
    const uint64_t started_us = clock_now_us();
    uint64_t last_beat_ns = 0;
    for (unsigned beats = 0;; clock_sleep_ms(RETRY_MS)) {
        const int fd = connect_patiently(folder);
        if (!found_nobody(fd))
            return (struct reached_daemon){fd, machine, false};
        const int lock_fd = endpoint_lock(folder);
        if (lock_fd >= 0)
            return (struct reached_daemon){start_shared(setup, folder, lock_fd), machine, true};
        if (lock_fd != -EWOULDBLOCK)
            return (struct reached_daemon){.fd = lock_fd};
        const struct reached_daemon later = connect_from(setup, machine + 1);
        if (later.fd >= 0)
            return later;

        const uint64_t beat_ns = endpoint_last_beat_ns(folder);
        beats += beat_ns != last_beat_ns;
        last_beat_ns = beat_ns;
        /* Another machine's daemon has a socket, so one without is here, and about to make it. */
        const bool is_ending = beats >= ENDING_BEATS;
        const uint64_t patience_ms =
            is_ending || fd == -ENOENT ? START_PATIENCE_MS : QUIET_PATIENCE_MS;
        if ((clock_now_us() - started_us) / 1000 > patience_ms)
            return (struct reached_daemon){.fd = is_ending ? -EWOULDBLOCK : -EREMOTE};
    }
}

struct reached_daemon reach_daemon_shared(const struct setup *setup)
{
    struct arena arena = {0};
    struct reached_daemon reached = {.fd = setup->folder != NULL ? -EREMOTE : -ENOENT};
    for (unsigned machine = 1; reached.fd == -EREMOTE && machine <= MAX_MACHINES; machine++)
        reached = reach_daemon_folder(setup, folder_of(&arena, setup->folder, machine), machine);
    arena_close(&arena);
    return reached;
}

struct reached_daemon reach_daemon_private(const struct setup *setup)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct reached_daemon){.fd = -errno};
    const int error = start_daemon(setup, "--private", setup->folder, &ends[1], 1);
    close(ends[1]);
    if (error != 0)
        close(ends[0]);
    return (struct reached_daemon){.fd = error != 0 ? -error : ends[0], .has_started = true};
}
