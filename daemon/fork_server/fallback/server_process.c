#include "daemon/fork_server/server_process.h"

const char *server_process_why_unsupported(void)
{
    return "only Linux has fork servers, so only a compiler's library can be kept resident";
}

bool server_process_start(struct server_process *server, uv_loop_t *loop,
                          const struct toolchain_ref *toolchain,
                          const struct table_command *command)
{
    (void)server, (void)loop, (void)toolchain, (void)command;
    return false;
}

bool server_process_is_ready(struct server_process *server)
{
    return server->is_ready;
}

void server_process_kill(struct server_process *server)
{
    (void)server;
}
