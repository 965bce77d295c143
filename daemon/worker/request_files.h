/* Answers a resident compiler's questions about the disk from the candidates of a request. */
#pragma once

#include "proto/base/table.h"
#include "proto/result.h"

struct request_files {
    struct arena *arena;
    const struct request *request;
    struct table by_path; /* maps a path from candidate_simplify() to its struct request_file */
    struct table absent;  /* the simplified paths of the candidates at which there is no file */
    /* The first path that the compiler asked for and that is not a candidate, or null. */
    const char *missed;
};

void request_files_init(struct request_files *files, struct arena *arena,
                        const struct request *request);
void request_files_close(struct request_files *files);

/*
 * Returns the file at `path`, or null if there is none. `path` may also be a file's real path. For
 * a path that is not among the request's candidates, returns null and sets `missed`.
 */
const struct request_file *request_files_find(struct request_files *files, const char *path);

/* If `missed` is set, replaces `result` with one that asks the client for that path. */
void request_files_finish(const struct request_files *files, struct result *result);
