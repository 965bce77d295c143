/* The process of one fork server: the user's compiler, with our library loaded into it. */
#pragma once

#include "daemon/fork_server/table_command.h"
#include "proto/platform/handle.h"

#include <uv.h>

enum { SERVER_ADDRESS_SIZE = 65, SERVER_PROBLEM_SIZE = 256 };

struct server_process {
    uv_process_t process;
    struct handle control;
    char address[SERVER_ADDRESS_SIZE]; /* for fork_call_start(), even before the server is ready */
    bool is_ready;
    /* Why it ended without serving. Empty if it served, or if the compiler is not to blame. */
    char problem[SERVER_PROBLEM_SIZE];
    void (*on_ended)(struct server_process *server); /* the struct may be freed */
};

/* Why this build has no fork servers, or null. */
const char *server_process_why_unsupported(void);

/* If it returns true, on_ended follows, never within this call. */
bool server_process_start(struct server_process *server, uv_loop_t *loop,
                          const struct toolchain_ref *toolchain,
                          const struct table_command *command);

/* Whether it has built its tables. */
bool server_process_is_ready(struct server_process *server);

/* Kills it, and the compiles that it is running. May be called more than once. */
void server_process_kill(struct server_process *server);
