/*
 * Serves a request with a real compiler. The compiler's output and depfile go to a temporary
 * folder, so a file from an earlier build cannot be mistaken for a new output. The client later
 * writes the caller's files from the result, as it does on a hit. The compiler writes directly to
 * the caller's path only if that path may appear in the result.
 */
#pragma once

#include "client/exec/source_copy.h"
#include "client/exec/task.h"
#include "proto/platform/process.h"

/* The files of one run of a real compiler. Zero-fill it before captured_run_prepare(). */
struct captured_run {
    const char *folder;     /* temporary; null if there is none */
    struct strings outputs; /* the path of each output; null for standard output */
    struct stamp *before;   /* the stamp of each output before the run */
    const char *depfile;
    struct source_copy source_copy;
    bool has_read_changed_input; /* set by captured_run_finish() */
};

/*
 * Makes the temporary files. The compiler reads a temporary copy of the request's files if
 * `uses_copy` is true, or if the files on disk differ from the request's. A typed command gets no
 * copy for a file that was merely edited. Returns 0 or an errno value. Close the struct in either
 * case.
 */
int captured_run_prepare(struct captured_run *captured, struct task *task,
                         const struct setup *setup, bool uses_copy);

/* Returns the specification with which to start `program`, once the files are prepared. */
struct process_spec captured_run_command(const struct captured_run *captured, struct task *task,
                                         const char *program);

/*
 * Checks the outputs of the compiler, which has ended, and returns the result. The result's
 * `uncached` is set if the result must not be stored.
 */
struct result captured_run_finish(struct captured_run *captured, struct task *task,
                                  const struct process_end *end);

void captured_run_close(struct captured_run *captured);
