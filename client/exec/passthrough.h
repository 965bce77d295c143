/* Runs a command line as it was typed, and checks that a success really made its outputs. */
#pragma once

#include "client/exec/task.h"
#include "proto/platform/process.h"

struct passthrough {
    struct stamp *before; /* the stamp of each output before the run */
};

/*
 * Returns whether the command may read a pipe. Such a command may block until another compile
 * writes to the pipe, and cannot be run twice.
 */
bool passthrough_reads_stream(const struct typed_command *typed);

enum standard_stream { STANDARD_NONE, STANDARD_OUTPUT, STANDARD_ERROR };

/* Returns the stream that a name such as /dev/stdout stands for. */
enum standard_stream passthrough_stream_named(const char *path);

/*
 * Returns whether `path` leads to this process's standard output or error, under any name. The null
 * device does not count.
 */
bool passthrough_leads_to_stream(const char *path);

/* Records the stamp of each output, and returns how the command is to be started. */
struct process_spec passthrough_prepare(struct passthrough *passthrough, struct task *task);

struct result passthrough_finish(const struct passthrough *passthrough, struct task *task,
                                 const struct setup *setup, const struct process_end *end);
