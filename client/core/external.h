/*
 * Serves a request with a real compiler. Its output and depfile go to files in memory, so an old
 * output cannot pass for a new one, and the caller's are written as on a hit.
 */
#pragma once

#include "client/core/mirror.h"
#include "client/core/task.h"
#include "proto/base/process.h"

#define EXTERNAL_SHOWS_COMMAND "the module holds the command line"

struct external {
    int output_fd;
    int depfile_fd;
    struct mirror mirror;
};

/* Returns 0 or an errno value. Close it either way. */
int external_start(struct external *external, struct task *task, const char *program,
                   struct process *process);

struct result external_finish(const struct external *external, struct task *task,
                              const struct process_end *end);

/* Whether the module holds the command line that we made up, and so is not the caller's. */
bool external_shows_own_command(const struct external *external, struct task *task,
                                const struct result *result);

/* After such a result, the typed command has been run too: puts its module in the result. */
void external_adopt_output(struct task *task, struct result *result);

void external_close(struct external *external);
