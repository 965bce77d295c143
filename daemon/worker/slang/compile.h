/* Runs one request as slangc's main() would, but in a global session that exists already. */
#pragma once

#include "daemon/worker/slang/api.h"
#include "proto/result.h"

/* Returns why the request must not be given to slang_compile(), or null. */
const char *slang_compile_refusal(const struct request *request);

/*
 * Compiles the request. Returns OUTCOME_UNSUPPORTED if only the executable can answer it. Sets
 * `is_session_damaged` if the compiler aborted part-way, and the session must then not be used
 * again.
 */
struct result slang_compile(const struct slang_api *api, struct slang_session *session,
                            struct arena *arena, const struct request *request,
                            bool *is_session_damaged);
