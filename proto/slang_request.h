/* What the client and the resident worker must both know of a request for slangc. */
#pragma once

#include "proto/request.h"

#define SLANG_MODULE_EXTENSION "slang-module"

/* A Slang installation keeps its standard modules in a folder whose name starts with this text. */
#define SLANG_STANDARD_FOLDER "slang-standard-module"

/*
 * Returns how many of the request's `include_dirs` come from -I. Those folders come first. The next
 * one is the folder that holds slangc, which slangc also searches. Any later folders hold Slang's
 * standard modules.
 */
size_t slang_request_user_folder_count(const struct request *request);

/* Returns whether the request's output number `output` is the depfile. */
bool slang_request_is_depfile(const struct request *request, size_t output);

/* Returns whether the request's output number `output` is named by -o. */
bool slang_request_is_code(const struct request *request, size_t output);
