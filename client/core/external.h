/*
 * Serves a request with a real compiler. Its output and depfile go to files in memory, so an old
 * output cannot pass for a new one, and the caller's are written as on a hit.
 */
#pragma once

#include "client/core/mirror.h"
#include "client/core/task.h"
#include "proto/base/process.h"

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

void external_close(struct external *external);
