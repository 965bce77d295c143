/* A file system for Slang that answers from a request, and spells paths as Slang's own does. */
#pragma once

#include "daemon/worker/request_files.h"
#include "daemon/worker/slang/api.h"

struct slang_files {
    struct slang_file_system file_system;
    struct request_files files;
    struct table by_folded_path; /* each candidate's path, by its folded path */
};

/*
 * Initializes the file system. Returns false if two different candidates would have the same path
 * once "x/.." is folded. The caller must close `files` in either case.
 */
bool slang_files_init(struct slang_files *files, struct arena *arena,
                      const struct request *request);

void slang_files_close(struct slang_files *files);
