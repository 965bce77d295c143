#include "client/exec/reach_daemon.h"

#include "proto/platform/clock.h"
#include "proto/platform/endpoint.h"
#include "proto/platform/process.h"
#include "proto/platform/resources.h"
#include "proto/platform/stream.h"
#include "proto/program/programs.h"

#include <errno.h>

enum {
    /* How long to wait for a daemon that another client is starting, or for an old one to end. */
    START_PATIENCE_MS = 1000,
    /*
     * How long to wait if the daemon that holds the lock seems to be neither starting nor ending.
     */
    QUIET_PATIENCE_MS = 300,
    /* A daemon whose heartbeat changes this many times during the wait is taken to be ending. */
    ENDING_BEATS = 10,
    RETRY_MS = 2,
    MAX_MACHINES = 64,
    /*
     * No daemon is started with fewer descriptors than this, because it would fail its clients, and
     * only after a delay.
     */
    DAEMON_DESCRIPTORS = 32,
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

static struct reached_daemon connect_patiently(const char *folder, unsigned machine)
{
    struct reached_daemon reached = {.machine = machine};
    while ((reached.error = endpoint_connect(folder, &reached.stream)) == EAGAIN &&
           endpoint_is_beating(folder))
        clock_sleep_ms(RETRY_MS);
    return reached;
}

static bool found_nobody(struct reached_daemon reached)
{
    return reached.error == ENOENT || reached.error == ECONNREFUSED;
}

/*
 * Connects to the first daemon that answers, trying the folder of `machine` and then those with
 * higher numbers.
 */
static struct reached_daemon connect_from(const struct setup *setup, unsigned machine)
{
    struct arena arena = {0};
    struct reached_daemon reached = {.error = ENOENT};
    for (; found_nobody(reached) && machine <= MAX_MACHINES; machine++) {
        const char *folder = folder_of(&arena, setup->folder, machine);
        reached = connect_patiently(folder, machine);
        if (reached.error == ENOENT && stamp_kind(stamp_of_path(folder)) == FILE_ABSENT)
            break;
    }
    arena_close(&arena);
    return reached;
}

struct reached_daemon reach_daemon_running(const struct setup *setup)
{
    return setup->folder != NULL ? connect_from(setup, 1)
                                 : (struct reached_daemon){.error = ENOENT};
}

static int start_daemon(const struct setup *setup, const char *mode, const char *folder,
                        const struct handle *handles, size_t count)
{
    if (resources_handle_limit().hard < DAEMON_DESCRIPTORS)
        return EMFILE;
    struct arena arena = {0};
    struct strings arguments = {0};
    VEC_PUSH(&arena, &arguments, programs_find(&arena, setup->bin_folder, PROGRAM_DAEMON));
    VEC_PUSH(&arena, &arguments, mode);
    if (folder != NULL)
        VEC_PUSH(&arena, &arguments,
                 arena_printf(&arena, "%s=%s", setting_flag(SETTING_DIR), folder));
    const int error = process_detach(&arguments, handles, count);
    arena_close(&arena);
    return error;
}

/* Starts the shared daemon and connects to it. Takes ownership of `lock`. */
static struct reached_daemon start_shared(const struct setup *setup, const char *folder,
                                          unsigned machine, struct handle lock)
{
    struct handle listener;
    int error = endpoint_listen(folder, &listener);
    if (error == 0)
        error = start_daemon(setup, "--detached", folder, (struct handle[]){listener, lock}, 2);
    handle_close(&listener);
    handle_close(&lock);
    struct reached_daemon reached =
        error != 0 ? (struct reached_daemon){.error = error} : connect_patiently(folder, machine);
    reached.has_started = true;
    return reached;
}

/*
 * Connects to the daemon of one folder, and starts it if need be. The error is EHOSTUNREACH if the
 * folder's lock stays held by a daemon that does not answer on this machine.
 */
static struct reached_daemon reach_daemon_folder(const struct setup *setup, const char *folder,
                                                 unsigned machine)
{
    const uint64_t started_us = clock_now_us();
    uint64_t last_beat_ns = 0;
    for (unsigned beats = 0;; clock_sleep_ms(RETRY_MS)) {
        const struct reached_daemon reached = connect_patiently(folder, machine);
        if (!found_nobody(reached))
            return reached;
        struct handle lock;
        const int error = endpoint_lock(folder, &lock);
        if (error != EAGAIN)
            return error == 0 ? start_shared(setup, folder, machine, lock)
                              : (struct reached_daemon){.error = error};
        const struct reached_daemon later = connect_from(setup, machine + 1);
        if (later.error == 0)
            return later;

        const uint64_t beat_ns = endpoint_last_beat_ns(folder);
        beats += beat_ns != last_beat_ns;
        last_beat_ns = beat_ns;
        /*
         * A daemon on another machine would have left a socket file in the folder. If there is none
         * (ENOENT), the daemon that holds the lock is starting or ending.
         */
        const bool is_ending = beats >= ENDING_BEATS;
        const uint64_t patience_ms =
            is_ending || reached.error == ENOENT ? START_PATIENCE_MS : QUIET_PATIENCE_MS;
        if ((clock_now_us() - started_us) / 1000 > patience_ms)
            return (struct reached_daemon){.error = is_ending ? EAGAIN : EHOSTUNREACH};
    }
}

struct reached_daemon reach_daemon_shared(const struct setup *setup)
{
    struct arena arena = {0};
    struct reached_daemon reached = {.error = setup->folder != NULL ? EHOSTUNREACH : ENOENT};
    for (unsigned machine = 1; reached.error == EHOSTUNREACH && machine <= MAX_MACHINES; machine++)
        reached = reach_daemon_folder(setup, folder_of(&arena, setup->folder, machine), machine);
    arena_close(&arena);
    return reached;
}

struct reached_daemon reach_daemon_private(const struct setup *setup)
{
    struct reached_daemon reached = {.has_started = true};
    struct handle theirs = {0};
    reached.error = stream_make_pair(&reached.stream, &theirs, false);
    if (reached.error == 0 &&
        (reached.error = start_daemon(setup, "--private", setup->folder, &theirs, 1)) != 0)
        handle_close(&reached.stream);
    handle_close(&theirs);
    return reached;
}
