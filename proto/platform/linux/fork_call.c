#include "proto/platform/fork_call.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"
#include "proto/platform/linux/fork_protocol.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/peer.h"
#include "proto/platform/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

static bool connect_to(const char *address, struct handle *connection)
{
    const struct sockaddr_un name = fork_socket_name(address);
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Check the peer's user, because anyone can bind the socket's name once the server has gone. */
    return descriptor_take(fd, connection) == 0 && descriptor_lift(connection) == 0 &&
           connect(descriptor_of(*connection), (const struct sockaddr *)&name, sizeof name) == 0 &&
           peer_is_this_user(descriptor_of(*connection), NULL);
}

static bool describe_self(struct fork_request *request)
{
    struct rlimit stack;
    struct rlimit cpu;
    if (resources_have_size_limit() || getrlimit(RLIMIT_STACK, &stack) != 0 ||
        getrlimit(RLIMIT_CPU, &cpu) != 0 || cpu.rlim_cur != RLIM_INFINITY)
        return false;
    request->stack_limit = stack.rlim_cur;
    return fork_view_read(&request->view);
}

/*
 * Reads the umask from /proc. umask() can read the mask only by changing it, which another thread
 * of the caller could notice.
 */
static bool read_umask(struct arena *arena, uint32_t *mask)
{
    static const char label[] = "\nUmask:";
    struct slice status;
    if (file_read(arena, "/proc/self/status", FORK_MAX_REQUEST_SIZE, &status) != 0)
        return false;
    const char *line = strstr(status.data, label);
    *mask = line != NULL ? (uint32_t)strtoul(line + strlen(label), NULL, 8) : 0;
    return line != NULL;
}

static struct slice pack_strings(struct arena *arena, const struct process_spec *spec)
{
    struct buf out = {0};
    for (size_t i = 0; i < spec->arguments.count; i++) {
        buf_puts(&out, i == 0 && spec->name != NULL ? spec->name : spec->arguments.items[i]);
        buf_putc(&out, '\0');
    }
    for (char **entry = process_environment(arena, &spec->environment); *entry != NULL; entry++) {
        buf_puts(&out, *entry);
        buf_putc(&out, '\0');
    }
    return arena_take(arena, &out);
}

static bool send_request(const struct fork_call *call, struct fork_request *request,
                         struct slice strings, const int fds[FORK_FD_COUNT])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(FORK_FD_COUNT * sizeof *fds)] = {0};
    struct iovec parts[] = {{request, sizeof *request}, {mem_unconst(strings.data), strings.size}};
    const struct msghdr message = {.msg_iov = parts,
                                   .msg_iovlen = COUNT_OF(parts),
                                   .msg_control = control,
                                   .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(FORK_FD_COUNT * sizeof *fds);
    memcpy(CMSG_DATA(rights), fds, FORK_FD_COUNT * sizeof *fds);
    return sendmsg(descriptor_of(call->connection), &message, MSG_NOSIGNAL) > 0;
}

static void close_handles(struct fork_call *call)
{
    handle_close(&call->connection);
    handle_close(&call->output);
    handle_close(&call->errors);
}

bool fork_call_start(struct fork_call *call, const char *address, const struct process_spec *spec)
{
    *call = (struct fork_call){0};
    if (strlen(address) != FORK_ADDRESS_SIZE)
        return false;
    struct arena arena = {0};
    struct fork_request request = {.argument_count = (uint32_t)spec->arguments.count};
    memcpy(request.secret, fork_secret(address), sizeof request.secret);
    struct handle input = {0};
    struct handle folder = {0};
    const char *folder_path = spec->folder != NULL ? spec->folder : ".";
    const bool is_sent =
        describe_self(&request) && read_umask(&arena, &request.umask) &&
        (spec->input == NULL || descriptor_unnamed_file(*spec->input, &input) == 0) &&
        descriptor_unnamed_file(SLICE(""), &call->output) == 0 &&
        descriptor_unnamed_file(SLICE(""), &call->errors) == 0 &&
        descriptor_take(open(folder_path, O_PATH | O_CLOEXEC), &folder) == 0 &&
        descriptor_lift(&folder) == 0 && connect_to(address, &call->connection) &&
        send_request(call, &request, pack_strings(&arena, spec),
                     (const int[]){descriptor_of(spec->input != NULL ? input : handle_stdin()),
                                   descriptor_of(call->output), descriptor_of(call->errors),
                                   descriptor_of(folder)});
    handle_close(&input);
    handle_close(&folder);
    arena_close(&arena);
    if (!is_sent)
        close_handles(call);
    return is_sent;
}

bool fork_call_poll(struct fork_call *call)
{
    while (call->state == FORK_CALL_OPEN) {
        struct fork_child_status child_status;
        const ssize_t size =
            recv(descriptor_of(call->connection), &child_status, sizeof child_status, 0);
        if (size < 0 && errno == EAGAIN)
            break;
        if (size == sizeof child_status && !child_status.has_ended) {
            call->process_id = (uint32_t)child_status.value;
        } else if (size == sizeof child_status && call->process_id != 0) {
            call->state = FORK_CALL_ENDED;
            call->end = (struct process_end){
                .status = WIFEXITED(child_status.value) ? WEXITSTATUS(child_status.value) : 0,
                .crash =
                    WIFSIGNALED(child_status.value) ? (uint32_t)WTERMSIG(child_status.value) : 0,
                .cpu_us = child_status.cpu_us,
                .spared_us = child_status.start_up_us,
            };
        } else {
            call->state = FORK_CALL_LOST;
        }
    }
    return call->state != FORK_CALL_OPEN;
}

/*
 * Kills the server's child. The caller may be about to do a plain run of the same command, so the
 * child must write nothing more. After shutdown(), a child that has not yet sent its process id
 * fails to send it, and therefore never starts the compiler.
 */
static void kill_child(struct fork_call *call)
{
    shutdown(descriptor_of(call->connection), SHUT_RD);
    fork_call_poll(call);
    if (call->state != FORK_CALL_ENDED && call->process_id != 0)
        kill((pid_t)call->process_id, SIGKILL);
}

bool fork_call_finish(struct fork_call *call, struct arena *arena, struct process_end *end)
{
    const bool is_over = fork_call_poll(call);
    const bool has_ended = call->state == FORK_CALL_ENDED;
    if (!is_over)
        kill_child(call);
    if (has_ended) {
        *end = call->end;
        end->output = descriptor_take_bytes(arena, &call->output);
        end->errors = descriptor_take_bytes(arena, &call->errors);
    }
    close_handles(call);
    return has_ended;
}

bool fork_call_was_killed(uint32_t crash)
{
    return crash == SIGKILL || crash == SIGTERM || crash == SIGINT || crash == SIGHUP;
}
