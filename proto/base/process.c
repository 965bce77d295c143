#include "proto/base/process.h"

#include "proto/base/clock.h"
#include "proto/base/file.h"
#include "proto/base/mem.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_BACKOFF_MS = 5,
    LAST_BACKOFF_MS = 1280,
    BLIND_POLL_MS = 5,
    MAX_PASSED_FDS = 8,
    MAX_PROC_SIZE = 1 << 16,
    MAX_CAPTURE = 1 << 30,
};

/* The kernel gives the machine's own PID namespace this inode number. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

static atomic_bool forgoes_retries;
static atomic_bool has_retried_in_vain;

/* The descriptors that a child gets, by their numbers in the child. */
struct fd_map {
    int from[MAX_PASSED_FDS]; /* negative to leave that one alone */
    int count;
    bool is_detached; /* close all others, and start a session */
};

static char **terminated(struct arena *arena, struct strings strings)
{
    struct strings copy = {0};
    strings_extend(arena, &copy, &strings);
    VEC_PUSH(arena, &copy, NULL);
    return mem_unconst(copy.items);
}

static char **arguments_of(struct arena *arena, const struct process_spec *spec)
{
    char **arguments = terminated(arena, spec->arguments);
    if (spec->name != NULL)
        arguments[0] = mem_unconst(spec->name);
    return arguments;
}

static char **merge_environment(struct arena *arena, const struct strings *overrides)
{
    struct strings merged = {0};
    strings_extend(arena, &merged, overrides);
    for (char **variable = environ; variable != NULL && *variable != NULL; variable++) {
        const size_t name_size = strcspn(*variable, "=") + 1;
        bool overridden = false;
        for (size_t i = 0; i < overrides->count; i++)
            overridden |= strncmp(overrides->items[i], *variable, name_size) == 0;
        if (!overridden)
            VEC_PUSH(arena, &merged, *variable);
    }
    return terminated(arena, merged);
}

/* All that the child needs, made before the fork: after it, nothing may allocate. */
struct launch {
    const char *program;
    char **arguments;
    char **environment;
    const char *folder;
    const struct fd_map *map;
    pid_t parent;
};

/* A parent outside the child's PID namespace shows as 0. */
static bool is_orphan(pid_t parent)
{
    const pid_t current = getppid();
    return current != parent && current != 0;
}

/* Returns only on failure. */
static void become_child(const struct launch *launch, int *report_fd)
{
    const struct fd_map *map = launch->map;
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* A compiler must not run on for a client that has gone. posix_spawn() cannot ask for that. */
    if (map->is_detached)
        setsid();
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || is_orphan(launch->parent))
        return;

    /* Lift each source above the targets first, so that no dup2() overwrites a later source. */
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
    if (map->is_detached) {
        *report_fd =
            *report_fd == map->count ? map->count : dup3(*report_fd, map->count, O_CLOEXEC);
        closefrom(map->count + 1);
    }
    if (launch->folder == NULL || chdir(launch->folder) == 0)
        execve(launch->program, launch->arguments, launch->environment);
}

static int try_launch(pid_t *pid, const struct launch *launch)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    if (*pid == 0) {
        become_child(launch, &report[1]);
        const int failure = errno;
        file_write_fd(report[1], SLICE_OVER(failure));
        _exit(EXIT_FAILURE);
    }
    int error = *pid < 0 ? errno : 0;
    close(report[1]);
    if (*pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error)) > 0)
        waitpid(*pid, NULL, 0);
    close(report[0]);
    return error;
}

static int spawn(pid_t *pid, const struct process_spec *spec, const struct fd_map *map)
{
    struct arena arena = {0};
    const struct launch launch = {spec->arguments.items[0],
                                  arguments_of(&arena, spec),
                                  merge_environment(&arena, &spec->environment),
                                  spec->folder,
                                  map,
                                  getpid()};
    int error = try_launch(pid, &launch);
    const bool retries = !forgoes_retries && !has_retried_in_vain;
    for (uint64_t backoff = FIRST_BACKOFF_MS;
         retries && process_error_is_passing(error) && backoff <= LAST_BACKOFF_MS; backoff *= 2) {
        clock_sleep_ms(backoff);
        error = try_launch(pid, &launch);
    }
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
    int input_fd = spec->input != NULL ? file_in_memory(*spec->input) : -1;
    *process = (struct process){
        .output_fd = file_in_memory(SLICE("")),
        .error_fd = file_in_memory(SLICE("")),
        .started_us = clock_now_us(),
    };
    const int worst = MIN_OF(process->output_fd, process->error_fd);
    int error = -MIN_OF(worst, spec->input != NULL ? input_fd : 0);
    if (error <= 0) {
        const struct fd_map map = {{input_fd, process->output_fd, process->error_fd}, 3, false};
        error = spawn(&process->pid, spec, &map);
    }
    file_close(&input_fd);
    if (error != 0) {
        file_close(&process->output_fd);
        file_close(&process->error_fd);
        return error;
    }
    process->exit_fd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    return 0;
}

bool process_wait(const struct process *process, int timeout_ms)
{
    struct pollfd ended = {.fd = process->exit_fd, .events = POLLIN};
    poll(&ended, 1, ended.fd >= 0 ? timeout_ms : MIN_OF(timeout_ms, BLIND_POLL_MS));
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static struct process_end reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0) {
        if (errno != EINTR)
            return (struct process_end){.status = -1};
    }
    if (WIFSIGNALED(status))
        return (struct process_end){.signal = WTERMSIG(status)};
    return (struct process_end){.status = WEXITSTATUS(status)};
}

static struct slice take_capture(struct arena *arena, int *fd)
{
    struct slice bytes = SLICE("");
    lseek(*fd, 0, SEEK_SET);
    file_read_fd(arena, *fd, stamp_of_fd(*fd), MAX_CAPTURE, &bytes);
    file_close(fd);
    return bytes;
}

/* A PID namespace may have kept the outer /proc, where our numbers stand for other processes. */
static bool proc_has_our_numbers(struct arena *arena)
{
    struct slice status;
    if (file_read(arena, "/proc/self/status", MAX_PROC_SIZE, &status) != 0)
        return false;
    /* That line has our number in each namespace, from that of /proc inwards. */
    static const char label[] = "\nNSpid:\t";
    const char *line = strstr(status.data, label);
    const char *numbers = line != NULL ? line + strlen(label) : "";
    return numbers[strcspn(numbers, "\t\n")] != '\t';
}

/* "" if the process is gone, or /proc does not show it. */
static const char *read_proc(struct arena *arena, pid_t pid, const char *name)
{
    struct slice text = SLICE("");
    if (proc_has_our_numbers(arena))
        file_read(arena, arena_printf(arena, "/proc/%d/%s", (int)pid, name), MAX_PROC_SIZE, &text);
    return text.data;
}

struct family {
    VEC_FIELDS(pid_t);
};

/* The process and its descendants: a compiler may be behind a script. */
static struct family family_of(struct arena *arena, pid_t pid)
{
    struct family family = {0};
    VEC_PUSH(arena, &family, pid);
    for (size_t i = 0; i < family.count; i++) {
        const pid_t parent = family.items[i];
        char *rest = mem_unconst(
            read_proc(arena, parent, arena_printf(arena, "task/%d/children", (int)parent)));
        for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
            VEC_PUSH(arena, &family, child);
    }
    return family;
}

struct process_end process_finish(struct process *process, struct arena *arena)
{
    const struct family running =
        process_wait(process, 0) ? (struct family){0} : family_of(arena, process->pid);
    for (size_t i = 0; i < running.count; i++)
        kill(running.items[i], SIGKILL);
    struct process_end end = reap(process->pid);
    end.output = take_capture(arena, &process->output_fd);
    end.errors = take_capture(arena, &process->error_fd);
    file_close(&process->exit_fd);
    return end;
}

int process_run(struct arena *arena, const struct process_spec *spec, uint64_t timeout_ms,
                struct process_end *end)
{
    struct process process;
    int error = process_start(&process, spec);
    if (error != 0)
        return error;
    while (error == 0 && !process_wait(&process, 100)) {
        if ((clock_now_us() - process.started_us) / 1000 > timeout_ms)
            error = ETIMEDOUT;
    }
    *end = process_finish(&process, arena);
    return error;
}

int process_detach(const struct strings *arguments, const int *fds, size_t fd_count)
{
    const int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null_fd < 0)
        return errno;
    struct fd_map map = {{null_fd, null_fd, null_fd}, 3, true};
    for (size_t i = 0; i < fd_count; i++)
        map.from[map.count++] = fds[i];

    pid_t pid = 0;
    const int error = spawn(&pid, &(struct process_spec){.arguments = *arguments}, &map);
    close(null_fd);
    if (error != 0)
        return error;
    const struct process_end end = reap(pid);
    return end.signal != 0 || end.status > 0 ? ECHILD : 0;
}

bool process_error_is_passing(int error)
{
    return error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE ||
           error == ETXTBSY;
}

struct descriptor_limit process_descriptor_limit(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (struct descriptor_limit){limit.rlim_cur, limit.rlim_max};
}

bool process_has_size_limit(void)
{
    struct rlimit limit;
    return (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY);
}

bool process_may_be_in_pid_namespace(void)
{
    return stamp_of_path("/proc/self/ns/pid").id.inode != INITIAL_PID_NAMESPACE;
}

uint64_t process_resident_bytes(pid_t pid)
{
    struct arena arena = {0};
    const char *second_field = strchr(read_proc(&arena, pid, "statm"), ' ');
    const uint64_t pages = second_field != NULL ? strtoull(second_field, NULL, 10) : 0;
    arena_close(&arena);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t process_family_resident_bytes(pid_t pid)
{
    struct arena arena = {0};
    const struct family family = family_of(&arena, pid);
    uint64_t bytes = 0;
    for (size_t i = 0; i < family.count; i++)
        bytes += process_resident_bytes(family.items[i]);
    arena_close(&arena);
    return bytes;
}

const char *process_describe_signal(struct arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    if (name == NULL)
        return arena_printf(arena, "signal %d", signal);
    return arena_printf(arena, "signal %d (SIG%s, %s)", signal, name, sigdescr_np(signal));
}
