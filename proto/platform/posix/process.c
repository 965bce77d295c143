#include "proto/platform/process.h"

#include "proto/base/mem.h"
#include "proto/platform/backoff.h"
#include "proto/platform/clock.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/guard.h"
#include "proto/platform/posix/lifetime.h"
#include "proto/platform/posix/process_table.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BLIND_POLL_MS = 5,
    MAX_PASSED_FDS = 8,
    FIRST_HANDED_FD = 3,
};

static atomic_bool forgoes_retries;
static atomic_bool has_retried_in_vain;
static void (*callers_sigxfsz)(int);
static void (*callers_sigchld)(int);

/* The descriptors that a child gets, by their numbers in the child. */
struct fd_map {
    int from[MAX_PASSED_FDS]; /* the descriptor to copy to each number; negative to inherit it */
    int count;
    /*
     * The child's struct process, if the child must end with this process. It is null for a
     * detached child, which gets a session of its own and no descriptors but those in `from`.
     */
    const struct process *bound;
};

static char **arguments_of(struct arena *arena, const struct process_spec *spec)
{
    struct strings words = {0};
    strings_extend(arena, &words, &spec->arguments);
    VEC_PUSH(arena, &words, NULL);
    if (spec->name != NULL)
        words.items[0] = spec->name;
    return mem_unconst(words.items);
}

/*
 * Everything that the child needs. It is prepared before fork(), because the child must not
 * allocate.
 */
struct launch {
    const char *program;
    char **arguments;
    char **environment;
    const char *folder;
    const struct fd_map *map;
    pid_t parent;
};

/* Sets the child up after fork(), and executes the program. Returns only on failure. */
static void become_child(const struct launch *launch, int *report_fd)
{
    const struct fd_map *map = launch->map;
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /*
     * A compiler must not keep running once its client has gone. posix_spawn() cannot arrange that,
     * which is why this file uses fork().
     */
    if (map->bound == NULL)
        setsid();
    else if (lifetime_prepare_child(launch->parent))
        guard_report(map->bound);
    else
        return;

    /*
     * First copy each descriptor in `from` to a number above all the targets, so that no dup2()
     * overwrites one that is still needed.
     */
    int lifted[MAX_PASSED_FDS];
    if (*report_fd < map->count)
        *report_fd = fcntl(*report_fd, F_DUPFD_CLOEXEC, map->count);
    for (int fd = 0; fd < map->count; fd++) {
        lifted[fd] = map->from[fd] < 0 ? fd : map->from[fd];
        if (map->from[fd] >= 0 && map->from[fd] < map->count)
            lifted[fd] = fcntl(map->from[fd], F_DUPFD_CLOEXEC, map->count);
    }
    for (int fd = 0; fd < map->count; fd++) {
        if (lifted[fd] != fd && dup2(lifted[fd], fd) < 0)
            return;
    }
    if (map->bound == NULL) {
        if (*report_fd != map->count && descriptor_copy_to(*report_fd, map->count) == 0)
            *report_fd = map->count;
        descriptor_close_from(map->count + 1);
    }
    if (launch->folder == NULL || chdir(launch->folder) == 0)
        execve(launch->program, launch->arguments, launch->environment);
}

static int try_launch(pid_t *pid, const struct launch *launch)
{
    struct handle report[2];
    int error = descriptor_new_pipe(report);
    if (error != 0)
        return error;
    *pid = fork();
    if (*pid == 0) {
        int report_fd = descriptor_of(report[1]);
        become_child(launch, &report_fd);
        const int failure = errno;
        handle_write(handle_of_descriptor(report_fd), SLICE_OVER(failure));
        _exit(EXIT_FAILURE);
    }
    error = *pid < 0 ? errno : 0;
    handle_close(&report[1]);
    size_t count = 0;
    handle_read(report[0], (char *)&error, sizeof error, &count);
    if (count > 0)
        waitpid(*pid, NULL, 0);
    handle_close(&report[0]);
    return error;
}

static int spawn(pid_t *pid, const struct process_spec *spec, const struct fd_map *map)
{
    struct arena arena = {0};
    const struct launch launch = {spec->arguments.items[0],
                                  arguments_of(&arena, spec),
                                  process_environment(&arena, &spec->environment),
                                  spec->folder,
                                  map,
                                  lifetime_parent()};
    int error = try_launch(pid, &launch);
    const bool retries = !forgoes_retries && !has_retried_in_vain;
    struct backoff backoff = {0};
    while (retries && process_error_is_passing(error) && backoff_sleep(&backoff))
        error = try_launch(pid, &launch);
    has_retried_in_vain = process_error_is_passing(error);
    arena_close(&arena);
    return error;
}

void process_forgo_retries(void)
{
    forgoes_retries = true;
}

int process_start(struct process *process, const struct process_spec *spec)
{
    *process = (struct process){.started_us = clock_now_us()};
    struct handle input = {0};
    int error = spec->input != NULL ? descriptor_unnamed_file(*spec->input, &input) : 0;
    if (error == 0)
        error = descriptor_unnamed_file(SLICE(""), &process->output);
    if (error == 0)
        error = descriptor_unnamed_file(SLICE(""), &process->errors);
    const struct fd_map map = {
        {descriptor_of(input), descriptor_of(process->output), descriptor_of(process->errors)},
        3,
        process};
    pid_t pid = 0;
    if (error == 0 && lifetime_parent() == 0)
        guard_start(process);
    if (error == 0)
        error = spawn(&pid, spec, &map);
    handle_close(&input);
    if (error != 0) {
        guard_stop(process);
        handle_close(&process->output);
        handle_close(&process->errors);
        return error;
    }
    process->id = (uint32_t)pid;
    process->exit = lifetime_open_exit(pid);
    return 0;
}

void self_init_client(void)
{
    /*
     * A write past the file size limit must fail, and not kill the client, so that the client can
     * remove the truncated file.
     */
    callers_sigxfsz = signal(SIGXFSZ, SIG_IGN);
    /* If SIGCHLD stayed ignored, as a caller may leave it, every exit status would be lost. */
    callers_sigchld = signal(SIGCHLD, SIG_DFL);
}

int process_replace(const struct process_spec *spec)
{
    struct arena arena = {0};
    signal(SIGXFSZ, callers_sigxfsz);
    signal(SIGCHLD, callers_sigchld);
    execve(spec->arguments.items[0], arguments_of(&arena, spec),
           process_environment(&arena, &spec->environment));
    const int error = errno;
    arena_close(&arena);
    return error;
}

bool process_wait(const struct process *process, int timeout_ms)
{
    struct pollfd ended = {.fd = descriptor_of(process->exit), .events = POLLIN};
    poll(&ended, 1, ended.fd >= 0 ? timeout_ms : MIN_OF(timeout_ms, BLIND_POLL_MS));
    siginfo_t info = {0};
    /* macOS also reports a child that has only been stopped. */
    return waitid(P_PID, process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           (info.si_pid != 0 && info.si_code != CLD_STOPPED);
}

static struct process_end reap(pid_t pid)
{
    int status = 0;
    struct rusage usage;
    while (wait4(pid, &status, 0, &usage) < 0) {
        if (errno != EINTR)
            return (struct process_end){.status = -1};
    }
    return (struct process_end){
        .status = WIFSIGNALED(status) ? 0 : WEXITSTATUS(status),
        .crash = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0,
        .cpu_us = (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000U +
                  (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
    };
}

/* Returns the process and its descendants, because the compiler may be the child of a script. */
static struct process_ids family_of(struct arena *arena, pid_t pid)
{
    struct process_ids family = {0};
    VEC_PUSH(arena, &family, pid);
    for (size_t i = 0; i < family.count; i++)
        process_table_add_children(arena, family.items[i], &family);
    return family;
}

struct process_end process_finish(struct process *process, struct arena *arena)
{
    const struct process_ids running =
        process_wait(process, 0) ? (struct process_ids){0} : family_of(arena, (pid_t)process->id);
    for (size_t i = 0; i < running.count; i++)
        kill(running.items[i], SIGKILL);
    /* Stop the guard first, because it could kill a process that reuses the reaped child's id. */
    guard_stop(process);
    handle_close(&process->exit);
    struct process_end end = reap((pid_t)process->id);
    end.output = descriptor_take_bytes(arena, &process->output);
    end.errors = descriptor_take_bytes(arena, &process->errors);
    return end;
}

/*
 * The program forks in process_take_over(), and its first process exits at once. That process is
 * reaped here, so the caller has no child to reap later.
 */
int process_detach(const struct strings *arguments, const struct handle *handles, size_t count)
{
    const int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null_fd < 0)
        return errno;
    struct fd_map map = {{null_fd, null_fd, null_fd}, FIRST_HANDED_FD, NULL};
    for (size_t i = 0; i < count; i++)
        map.from[map.count++] = descriptor_of(handles[i]);

    pid_t pid = 0;
    const int error = spawn(&pid, &(struct process_spec){.arguments = *arguments}, &map);
    close(null_fd);
    if (error != 0)
        return error;
    const struct process_end end = reap(pid);
    return end.crash != 0 || end.status > 0 ? ECHILD : 0;
}

bool process_take_over(struct handle *handles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        handles[i] = handle_of_descriptor(FIRST_HANDED_FD + (int)i);
        if (fcntl(descriptor_of(handles[i]), F_SETFD, FD_CLOEXEC) != 0)
            return false;
    }
    const pid_t child = chdir("/") == 0 ? fork() : -1;
    if (child != 0)
        _exit(child > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    return true;
}

/*
 * Does nothing, because an rlimit counts address space, and a compiler may reserve far more of that
 * than it uses.
 */
void process_cap_memory(const struct process *child, uint64_t max_memory)
{
    (void)child, (void)max_memory;
}

uint64_t process_family_resident_bytes(uint32_t id)
{
    struct arena arena = {0};
    const struct process_ids family = family_of(&arena, (pid_t)id);
    uint64_t bytes = 0;
    for (size_t i = 0; i < family.count; i++)
        bytes += process_resident_bytes((uint32_t)family.items[i]);
    arena_close(&arena);
    return bytes;
}

struct slice process_text(struct arena *arena, struct slice bytes)
{
    (void)arena;
    return bytes;
}
