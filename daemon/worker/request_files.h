/* Answers a resident compiler's questions about the disk from the candidates of a request. */
#pragma once

#include "proto/base/table.h"
#include "proto/result.h"

struct request_files {
    struct arena *arena;
    const struct request *request;
    struct table by_path; /* of struct request_file, by simplified path */
    struct table absent;  /* a set of simplified paths */
    const char *missed;   /* the first requested path that is not a candidate, or null */
};

void request_files_init(struct request_files *files, struct arena *arena,
                        const struct request *request);
void request_files_close(struct request_files *files);

/*
 * Returns the file at `path`, or null if there is none. `path` may also be a file's real path. For
 * a path that is not among the request's candidates, returns null and sets `missed`.
 */
const struct request_file *request_files_find(struct request_files *files, const char *path);

/* If a path was missed, replaces `result` with one that asks the client for that path. */
void request_files_finish(const struct request_files *files, struct result *result);
