/* Follows a build: its progress, its counts, and its messages, each shown once. */
#pragma once

#include "client/core/task.h"
#include "proto/json.h"

enum remark_kind { REMARK_ERROR, REMARK_WARNING, REMARK_NOTE };

/* One message, and all that it was given for. */
struct remark {
    enum remark_kind kind;
    struct slice text;
    const char *command; /* repeats it for the first of them; or null */
    struct strings names;
};

struct tally {
    struct arena arena;
    size_t total;
    size_t done;
    size_t cached;
    size_t failed;
    size_t not_validated;
    uint64_t started_us;
    uint64_t drawn_us; /* of the progress bar; 0 while there is none */
    bool shows_progress;
    struct table by_text; /* of struct remark */
    VEC(struct remark *) remarks;
    json_t *events; /* null unless a trace is wanted */
};

void tally_init(struct tally *tally, bool keeps_trace);
void tally_close(struct tally *tally);

/* Counts one variant or command. */
void tally_count(struct tally *tally, bool is_cached, bool has_failed);

/* Puts a task on the timeline. */
void tally_trace(struct tally *tally, const struct task *task, const char *name);

/* Does nothing for an empty text. */
void tally_remark(struct tally *tally, enum remark_kind kind, struct slice text, const char *name,
                  const char *command);

/* Clears the progress bar, and prints the remarks on standard error. `noun` is what names name. */
void tally_print_remarks(struct tally *tally, const char *noun);

/* Adds the counts and the remarks. */
void tally_report(const struct tally *tally, json_t *report);

/* In the trace event format, for Perfetto. Returns 0 or an errno value. */
int tally_write_trace(const struct tally *tally, const char *path);
