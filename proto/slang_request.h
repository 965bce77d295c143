/* What the client and the resident worker must both know of a request for slangc. */
#pragma once

#include "proto/request.h"

#define SLANG_MODULE_EXTENSION "slang-module"

/* An installation keeps its standard modules in a folder whose name starts with this. */
#define SLANG_STANDARD_FOLDER "slang-standard-module"

/*
 * Returns how many of the request's include_dirs come from -I. The next one is the folder of the
 * slangc program, which searches that folder too. Any others hold standard modules.
 */
size_t slang_request_user_folder_count(const struct request *request);

/* Returns whether the request's output of that index is its depfile. */
bool slang_request_is_depfile(const struct request *request, size_t output);

/* Returns whether the request's output of that index is named by -o. */
bool slang_request_is_code(const struct request *request, size_t output);
