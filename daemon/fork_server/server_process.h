/*
 * The process of one fork server, which is the user's compiler with shaderd-fork-server.so
 * preloaded.
 */
#pragma once

#include "daemon/fork_server/table_command.h"
#include "proto/platform/handle.h"

#include <uv.h>

enum { SERVER_ADDRESS_SIZE = 65, SERVER_PROBLEM_SIZE = 256 };

struct server_process {
    uv_process_t process;
    struct handle control;
    /* The client passes this to fork_call_start(), even before the server is ready. */
    char address[SERVER_ADDRESS_SIZE];
    bool is_ready;
    /*
     * Why the server exited before it became ready. Empty if it became ready, or if the compiler is
     * not at fault.
     */
    char problem[SERVER_PROBLEM_SIZE];
    void (*on_ended)(struct server_process *server); /* the callback may free the struct */
};

/* Returns why fork servers are not supported on this platform, or null if they are. */
const char *server_process_why_unsupported(void);

/*
 * Starts the server. If the result is true, on_ended is called later, and never within this call.
 */
bool server_process_start(struct server_process *server, uv_loop_t *loop,
                          const struct toolchain_ref *toolchain,
                          const struct table_command *command);

/* Returns whether the server has built its symbol tables. */
bool server_process_is_ready(struct server_process *server);

/* Kills the server and the compiles that it is running. May be called more than once. */
void server_process_kill(struct server_process *server);
