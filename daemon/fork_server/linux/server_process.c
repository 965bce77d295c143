#include "daemon/fork_server/server_process.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/platform/linux/fork_protocol.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/program/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

_Static_assert(SERVER_ADDRESS_SIZE == FORK_ADDRESS_SIZE + 1, "the address is text");

const char *server_process_why_unsupported(void)
{
#ifdef __GLIBC__
    return NULL;
#else
    return "a fork server needs glibc";
#endif
}

static void read_answer(struct server_process *server)
{
    char answer[SERVER_PROBLEM_SIZE] = "";
    if (recv(descriptor_of(server->control), answer, sizeof answer - 1, MSG_DONTWAIT) <= 0)
        return;
    if (text_equal(answer, FORK_READY))
        server->is_ready = true;
    else
        memcpy(server->problem, answer, sizeof answer);
}

bool server_process_is_ready(struct server_process *server)
{
    if (!server->is_ready)
        read_answer(server);
    return server->is_ready;
}

static void on_closed(uv_handle_t *process)
{
    struct server_process *server = CONTAINER_OF(process, struct server_process, process);
    handle_close(&server->control);
    server->on_ended(server);
}

static void on_exited(uv_process_t *process, int64_t status, int signal)
{
    struct server_process *server = CONTAINER_OF(process, struct server_process, process);
    if (!server_process_is_ready(server) && server->problem[0] == '\0' && signal != SIGKILL &&
        status != FORK_EXIT_TRY_LATER)
        snprintf(server->problem, sizeof server->problem,
                 "it did not start the fork server's library");
    uv_close((uv_handle_t *)process, on_closed);
}

static bool listen_at_random(struct server_process *server, struct arena *arena,
                             struct handle *listener)
{
    char random[FORK_ADDRESS_SIZE / 2];
    if (getrandom(random, sizeof random, GRND_NONBLOCK) != sizeof random)
        return false;
    memcpy(server->address, hash_hex(arena, SLICE_OVER(random)), FORK_ADDRESS_SIZE);
    const struct sockaddr_un name = fork_socket_name(server->address);
    return descriptor_take(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), listener) == 0 &&
           bind(descriptor_of(*listener), (const struct sockaddr *)&name, sizeof name) == 0 &&
           listen(descriptor_of(*listener), SOMAXCONN) == 0;
}

static bool open_inherited(struct server_process *server, struct arena *arena, const char *shader,
                           struct handle *handles)
{
    const char *library = programs_find(arena, NULL, PROGRAM_FORK_SERVER);
    if (descriptor_take(open(library, O_RDONLY | O_CLOEXEC), &handles[FORK_FD_LIBRARY]) == ENOENT)
        snprintf(server->problem, sizeof server->problem, "%s is missing", library);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    server->control = handle_of_descriptor(ends[0]);
    handles[FORK_FD_DAEMON] = handle_of_descriptor(ends[1]);
    return handle_is_open(handles[FORK_FD_LIBRARY]) &&
           descriptor_unnamed_file(slice_of(shader), &handles[0]) == 0 &&
           listen_at_random(server, arena, &handles[FORK_FD_LISTENER]);
}

static char **environment_for(struct arena *arena, const char *address, const char *library_path)
{
    struct strings variables = {0};
    /*
     * Name the library by its descriptor, because a path in LD_PRELOAD cannot hold a space or a
     * colon.
     */
    VEC_PUSH(arena, &variables,
             arena_printf(arena, "LD_PRELOAD=/proc/self/fd/%d", (int)FORK_FD_LIBRARY));
    VEC_PUSH(arena, &variables,
             arena_printf(arena, FORK_VARIABLE "=" BUILD_NAME "%s", fork_secret(address)));
    /*
     * Resolve all dynamic symbols once in the server. With lazy binding, every child would resolve
     * the same functions again.
     */
    VEC_PUSH(arena, &variables, "LD_BIND_NOW=1");
    /*
     * These two variables make glibc's allocator zero-fill the blocks that it still allocates, as
     * it does when a client starts the compiler without a fork server.
     */
    VEC_PUSH(arena, &variables, "MALLOC_PERTURB_=255");
    VEC_PUSH(arena, &variables, "GLIBC_TUNABLES=glibc.malloc.tcache_count=0");
    if (library_path != NULL)
        VEC_PUSH(arena, &variables, arena_printf(arena, "LD_LIBRARY_PATH=%s", library_path));
    VEC_PUSH(arena, &variables, NULL);
    return mem_unconst(variables.items);
}

bool server_process_start(struct server_process *server, uv_loop_t *loop,
                          const struct toolchain_ref *toolchain,
                          const struct table_command *command)
{
    struct arena arena = {0};
    struct strings arguments = {0};
    VEC_PUSH(&arena, &arguments, toolchain->path);
    strings_extend(&arena, &arguments, &command->arguments);
    VEC_PUSH(&arena, &arguments, NULL);

    struct handle handles[FORK_FD_LIBRARY + 1] = {0};
    const bool is_prepared = open_inherited(server, &arena, command->shader, handles);
    uv_stdio_container_t streams[COUNT_OF(handles)];
    for (size_t fd = 0; fd < COUNT_OF(handles); fd++)
        streams[fd] =
            (uv_stdio_container_t){handle_is_open(handles[fd]) ? UV_INHERIT_FD : UV_IGNORE,
                                   .data.fd = descriptor_of(handles[fd])};
    const uv_process_options_t options = {
        .exit_cb = on_exited,
        .file = toolchain->path,
        .args = mem_unconst(arguments.items),
        .env = environment_for(&arena, server->address, toolchain->library_path),
        .cwd = "/",
        .stdio_count = COUNT_OF(streams),
        .stdio = streams,
    };
    if (!is_prepared)
        handle_close(&server->control);
    else if (uv_spawn(loop, &server->process, &options) != 0)
        uv_close((uv_handle_t *)&server->process, on_closed);
    for (size_t fd = 0; fd < COUNT_OF(handles); fd++)
        handle_close(&handles[fd]);
    arena_close(&arena);
    return is_prepared;
}

void server_process_kill(struct server_process *server)
{
    if (!uv_is_closing((uv_handle_t *)&server->process))
        uv_process_kill(&server->process, SIGKILL);
}
