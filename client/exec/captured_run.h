/*
 * Serves a request with a real compiler. The compiler's output and depfile go to a temporary
 * folder, so an old output cannot pass for a new one, and the caller's files are written as on a
 * hit. Only an output whose path may show in the result is written in place.
 */
#pragma once

#include "client/exec/source_copy.h"
#include "client/exec/task.h"
#include "proto/platform/process.h"

/* A zero-filled struct has not started. */
struct captured_run {
    const char *folder;     /* temporary; null if there is none */
    struct strings outputs; /* the path of each output; null for standard output */
    struct stamp *before;   /* the stamp of each output before the run */
    const char *depfile;
    struct source_copy source_copy;
    bool has_read_changed_input; /* set by captured_run_finish() */
};

/*
 * Makes the temporary files. The compiler reads a copy of the request's own files if `uses_copy` is
 * true, or if the disk does not hold those files. Returns 0 or an errno value. Close the struct in
 * either case.
 */
int captured_run_prepare(struct captured_run *captured, struct task *task,
                         const struct setup *setup, bool uses_copy);

/* Returns the specification with which to start `program`, once the files are prepared. */
struct process_spec captured_run_command(const struct captured_run *captured, struct task *task,
                                         const char *program);

/*
 * Checks what the ended process made, and returns its result. The result's `uncached` is set if the
 * result must not be stored.
 */
struct result captured_run_finish(struct captured_run *captured, struct task *task,
                                  const struct process_end *end);

void captured_run_close(struct captured_run *captured);
