/* One command line of a compiler: the tasks that it needs, and the outputs that it gives. */
#pragma once

#include "client/exec/task.h"

struct invocation {
    struct arena arena;
    const struct setup *setup;
    const struct parsed_command *parsed;
    struct typed_command typed;
    const char *command; /* a shell command that repeats the invocation, for reports */
    struct task *tasks;  /* empty if shaderd answers by itself, as for --help without glslc */
    size_t task_count;
    /* An output is a standard stream, so the real compiler must inherit this process's streams. */
    bool needs_own_streams;
};

/*
 * Parses the command line and reads the inputs. The invocation borrows `setup`, `sources` and
 * `arguments`, and must not be moved afterwards.
 */
void invocation_init(struct invocation *invocation, const struct setup *setup,
                     struct sources *sources, const struct strings *arguments);

/*
 * Marks as unsent each task whose stored error cannot be trusted, so that the task is compiled and
 * stored afresh. Returns whether any task was marked. The tasks must be done.
 */
bool invocation_review(struct invocation *invocation);

/*
 * Writes the invocation's files and standard output, appends its standard error to `errors`, and
 * returns its exit status. The tasks must be done.
 */
int invocation_emit(struct invocation *invocation, struct buf *errors);

void invocation_close(struct invocation *invocation);

/* The functions below are for a compiler's `prepare` and `emit` operations. */

/* Creates `count` tasks, whose sources are not loaded yet. */
void invocation_add_tasks(struct invocation *invocation, size_t count);

/* Gives the invocation a single task, which runs the command as it was typed. */
void invocation_pass_through(struct invocation *invocation, const char *reason,
                             const char *source_name);

/*
 * Removes the time and memory limits of the single task, for a command that may not be a compile.
 */
void invocation_lift_limits(struct invocation *invocation);

/* Writes to a file, or to standard output for "-". Returns 0 or an errno value. */
int invocation_write(const char *path, struct slice bytes, bool *opened);
