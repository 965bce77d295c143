/* One command line of a compiler: the tasks that it needs, and the outputs that it gives. */
#pragma once

#include "client/exec/task.h"

struct invocation {
    struct arena arena;
    const struct setup *setup;
    const struct parsed_command *parsed;
    struct typed_command typed;
    const char *command; /* a shell command that repeats it, for reports */
    struct task *tasks;  /* none, if shaderd answers it alone */
    size_t task_count;
    bool
        needs_own_streams; /* an output is a standard stream, so the real compiler must have ours */
};

/* Reads the inputs. Borrows all of its arguments, and must not be moved. */
void invocation_init(struct invocation *invocation, const struct setup *setup,
                     struct sources *sources, const struct strings *arguments);

/*
 * Once its tasks are done: marks as unsent those whose stored error cannot be trusted, so that they
 * are compiled and stored afresh. Returns whether there are any.
 */
bool invocation_review(struct invocation *invocation);

/*
 * Once its tasks are done: writes its files and its standard output, appends its standard error
 * to `errors`, and returns its exit status.
 */
int invocation_emit(struct invocation *invocation, struct buf *errors);

void invocation_close(struct invocation *invocation);

/* For a compiler's `prepare` and `emit` operations. */

/* Makes its tasks, which are not loaded yet. */
void invocation_add_tasks(struct invocation *invocation, size_t count);

/* Makes its one task that of running the command as typed. */
void invocation_pass_through(struct invocation *invocation, const char *reason,
                             const char *source_name);

/* Removes the time and memory limits of that task, for a command that may not be a compile. */
void invocation_lift_limits(struct invocation *invocation);

/* Writes to a file, or to standard output for "-". Returns 0 or an errno value. */
int invocation_write(const char *path, struct slice bytes, bool *opened);
