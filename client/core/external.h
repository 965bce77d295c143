/*
 * Serves a request with a real compiler. Its output and depfile go to a temporary folder, so an old
 * output cannot pass for a new one, and the caller's are written as on a hit.
 */
#pragma once

#include "client/core/mirror.h"
#include "client/core/task.h"
#include "proto/base/process.h"

#define EXTERNAL_SHOWS_COMMAND "the module holds the command line"

/* A zero-filled struct has not started. */
struct external {
    const char *folder; /* temporary; null if there is none */
    const char *output;
    const char *depfile;
    struct mirror mirror;
    bool has_read_changed_input; /* set by external_finish() */
};

/*
 * Makes the temporary files. The compiler reads a copy of the request's own files if `uses_copy`,
 * or if the disk does not hold them. Returns 0 or an errno value. Close it either way.
 */
int external_prepare(struct external *external, struct task *task, const struct setup *setup,
                     bool uses_copy);

/* Returns 0 or an errno value. */
int external_start(const struct external *external, struct task *task, const char *program,
                   struct process *process);

struct result external_finish(struct external *external, struct task *task,
                              const struct process_end *end);

/* Whether the module holds the command line that we made up, and so is not the caller's. */
bool external_shows_own_command(const struct external *external, struct task *task,
                                const struct result *result);

/* After such a result, the typed command has been run too: puts its module in the result. */
void external_adopt_output(struct task *task, struct result *result);

void external_close(struct external *external);
