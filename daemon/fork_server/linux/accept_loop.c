#include "daemon/fork_server/linux/accept_loop.h"

#include "proto/base/mem.h"
#include "proto/platform/linux/fork_protocol.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_DAEMON, WATCH_LISTENER, WATCH_CHILDREN, FIRST_CALL, MAX_WATCHES = 512 };

struct server {
    const char *secret;
    struct fork_view view;
    pid_t pid;
    uint64_t start_up_us;
    int highest_client_fd;
    size_t count;
    struct pollfd watches[MAX_WATCHES]; /* from FIRST_CALL on, the clients' connections */
    pid_t children[MAX_WATCHES];        /* the child that serves each of those clients */
};

struct received {
    struct fork_request request;
    char *strings;
    size_t strings_size;
    int fds[FORK_FD_COUNT];
};

static bool receive(int client_fd, struct received *received)
{
    static char strings[FORK_MAX_REQUEST_SIZE];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof received->fds)];
    struct iovec parts[] = {{&received->request, sizeof received->request},
                            {strings, sizeof strings - 1}};
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = COUNT_OF(parts),
                             .msg_control = control,
                             .msg_controllen = CMSG_LEN(sizeof received->fds)};
    const ssize_t size = recvmsg(client_fd, &message, 0);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (size <= (ssize_t)sizeof received->request || message.msg_flags != 0 || rights == NULL ||
        rights->cmsg_len != CMSG_LEN(sizeof received->fds))
        return false;
    received->strings = strings;
    received->strings_size = (size_t)size - sizeof received->request;
    memcpy(received->fds, CMSG_DATA(rights), sizeof received->fds);
    return true;
}

/*
 * Sets the arguments and the environment from the received strings. They are laid out as at the
 * start of a process: the arguments, a null, the environment and another null.
 */
static bool take_strings(const struct received *received, struct main_call *call)
{
    const char *end = received->strings + received->strings_size;
    size_t count = 0;
    for (const char *string = received->strings; string < end; string += strlen(string) + 1)
        count++;
    const size_t argument_count = received->request.argument_count;
    call->argv = argument_count <= count ? calloc(count + 2, sizeof *call->argv) : NULL;
    if (call->argv == NULL)
        return false;
    char *string = received->strings;
    for (size_t i = 0; i < count; i++, string += strlen(string) + 1)
        call->argv[i + (i >= argument_count)] = string;
    call->argc = (int)argument_count;
    environ = &call->argv[argument_count + 1];
    return true;
}

static bool take_process_state(const struct received *received)
{
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = received->request.stack_limit;
    umask(received->request.umask);
    return setrlimit(RLIMIT_STACK, &stack) == 0 && fchdir(received->fds[FORK_FD_COUNT - 1]) == 0 &&
           dup2(received->fds[0], STDIN_FILENO) >= 0 &&
           dup2(received->fds[1], STDOUT_FILENO) >= 0 && dup2(received->fds[2], STDERR_FILENO) >= 0;
}

static bool tell(int client_fd, struct fork_child_status child_status)
{
    return send(client_fd, &child_status, sizeof child_status, MSG_NOSIGNAL) > 0;
}

/*
 * Reads the client's request and takes over the client's state. This is done in the child, so that
 * a slow client cannot hold up the server.
 */
static void become_child(const struct server *server, int client_fd, struct main_call *call)
{
    sigset_t none;
    sigemptyset(&none);
    struct received received;
    const bool is_ready = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == server->pid &&
                          sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
                          receive(client_fd, &received) &&
                          memcmp(received.request.secret, server->secret, FORK_SECRET_SIZE) == 0 &&
                          memcmp(&received.request.view, &server->view, sizeof server->view) == 0 &&
                          take_strings(&received, call) && take_process_state(&received) &&
                          tell(client_fd, (struct fork_child_status){.value = getpid()});
    if (!is_ready)
        _exit(EXIT_FAILURE);
    const int last_fd = MAX_OF(received.fds[FORK_FD_COUNT - 1], server->highest_client_fd);
    for (int fd = STDERR_FILENO + 1; fd <= last_fd; fd++)
        close(fd);
}

static bool is_our_user(int client_fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(client_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

/* Accepts a client and forks. Returns true in the child, and false in the server. */
static bool accept_call(struct server *server, struct main_call *call)
{
    const int client_fd = accept(FORK_FD_LISTENER, NULL, NULL);
    if (client_fd < 0)
        _exit(EXIT_FAILURE);
    const pid_t child = server->count < MAX_WATCHES && is_our_user(client_fd) ? fork() : -1;
    if (child == 0) {
        become_child(server, client_fd, call);
    } else if (child > 0) {
        server->highest_client_fd = MAX_OF(server->highest_client_fd, client_fd);
        server->children[server->count] = child;
        server->watches[server->count++] = (struct pollfd){.fd = client_fd};
    } else {
        close(client_fd);
    }
    return child == 0;
}

/* Returns the CPU time in microseconds of `who`, which is an argument for getrusage(). */
static uint64_t cpu_us_of(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000U +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void reap_children(struct server *server)
{
    struct signalfd_siginfo signal;
    if (read(server->watches[WATCH_CHILDREN].fd, &signal, sizeof signal) < 0)
        return;
    int status = 0;
    uint64_t reaped_us = cpu_us_of(RUSAGE_CHILDREN);
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        const uint64_t cpu_us = cpu_us_of(RUSAGE_CHILDREN) - reaped_us;
        reaped_us += cpu_us;
        size_t i = FIRST_CALL;
        while (i < server->count && server->children[i] != child)
            i++;
        if (i == server->count)
            continue;
        tell(server->watches[i].fd,
             (struct fork_child_status){true, status, cpu_us, server->start_up_us});
        close(server->watches[i].fd);
        server->count--;
        server->watches[i] = server->watches[server->count];
        server->children[i] = server->children[server->count];
    }
}

static void kill_abandoned_children(struct server *server)
{
    for (size_t i = FIRST_CALL; i < server->count; i++) {
        if (server->watches[i].revents != 0) {
            kill(server->children[i], SIGKILL);
            close(server->watches[i].fd);
            server->watches[i].fd = -1;
        }
    }
}

void accept_loop_run(const char *secret, struct main_call *call)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    struct server server = {
        .secret = secret,
        .pid = getpid(),
        /*
         * The start-up cost is the CPU time so far of the server and of its only child, which built
         * the symbol tables.
         */
        .start_up_us = cpu_us_of(RUSAGE_SELF) + cpu_us_of(RUSAGE_CHILDREN),
        .count = FIRST_CALL,
        .watches = {[WATCH_DAEMON] = {FORK_FD_DAEMON, POLLIN, 0},
                    [WATCH_LISTENER] = {FORK_FD_LISTENER, POLLIN, 0},
                    [WATCH_CHILDREN] = {signalfd(-1, &child_ended, 0), POLLIN, 0}},
    };
    if (server.watches[WATCH_CHILDREN].fd < 0 || !fork_view_read(&server.view))
        _exit(EXIT_FAILURE);

    while (poll(server.watches, server.count, -1) > 0 && !server.watches[WATCH_DAEMON].revents) {
        kill_abandoned_children(&server);
        if (server.watches[WATCH_CHILDREN].revents != 0)
            reap_children(&server);
        if (server.watches[WATCH_LISTENER].revents != 0 && accept_call(&server, call))
            return;
    }
    _exit(EXIT_SUCCESS);
}
