/* Tracks a build's progress, counts and messages. Identical messages are shown once. */
#pragma once

#include "client/exec/task.h"
#include "client/sets/locations.h"
#include "proto/program/json.h"

/* One message, with the names of all the variants or commands that produced it. */
struct diagnostic {
    enum diagnostic_kind kind;
    struct slice text;
    const char *command; /* a command line that reproduces the message; or null */
    const char *source;  /* the first variant's source, in case `text` names no file; or null */
    struct strings names;
};

struct progress {
    struct arena arena;
    size_t total;
    size_t done;
    size_t cached;
    size_t failed;
    size_t not_validated;
    struct table modules; /* the set of the modules' hashes */
    uint64_t started_us;
    uint64_t drawn_us; /* when the progress bar was last drawn; 0 while there is none */
    bool shows_progress;
    struct table by_text; /* of struct diagnostic */
    VEC(struct diagnostic *) diagnostics;
    json_t *events; /* null unless a trace is wanted */
};

void progress_init(struct progress *progress, bool keeps_trace);
void progress_close(struct progress *progress);

/* Counts one variant or command. */
void progress_count(struct progress *progress, bool is_cached, bool has_failed);

/* Notes the hash of a module that the build has made, to count the distinct ones. */
void progress_add_module(struct progress *progress, struct hash module);

/* Adds the task to the timeline that --trace writes. */
void progress_trace(struct progress *progress, const struct task *task, const char *name);

/*
 * Records a message for the variant or command `name`, or for the whole build if `name` is null. An
 * empty message is ignored.
 */
void progress_add_message(struct progress *progress, const struct diagnostic *message,
                          const char *name);

/* Works like progress_add_message(), for a message without a source file. */
void progress_add_diagnostic(struct progress *progress, enum diagnostic_kind kind,
                             struct slice text, const char *name, const char *command);

/*
 * Clears the progress bar, and prints the messages to standard error. `noun` is "variant" or
 * "command".
 */
void progress_print_diagnostics(struct progress *progress, const char *noun);

/* Adds the counts to the report that --json prints. */
void progress_report(const struct progress *progress, json_t *report);

/* Adds the messages to the --json report, followed by the `error` that ended the build, if any. */
void progress_report_messages(const struct progress *progress, const char *error, json_t *report);

/* Writes the timeline in the trace event format, for Perfetto. Returns 0 or an errno value. */
int progress_write_trace(const struct progress *progress, const char *path);
