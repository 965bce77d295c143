/*
 * A file system for Slang that answers from a request. It spells paths as Slang's default file
 * system does.
 */
#pragma once

#include "daemon/worker/request_files.h"
#include "daemon/worker/slang/api.h"

struct slang_files {
    struct slang_file_system file_system;
    struct request_files files;
    struct table by_folded_path; /* maps path_normalize() of a candidate's path to the path */
};

/*
 * Initializes the file system. Returns false if two candidates for different files would have the
 * same path once "x/.." is collapsed. The caller must close `files` in either case.
 */
bool slang_files_init(struct slang_files *files, struct arena *arena,
                      const struct request *request);

void slang_files_close(struct slang_files *files);
