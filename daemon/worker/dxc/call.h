/*
 * Calls libdxcompiler for one command, with the same arguments that the dxc executable would pass.
 */
#pragma once

#include "daemon/worker/dxc/api.h"
#include "daemon/worker/request_files.h"
#include "proto/dxc_options.h"

/*
 * Returns false if the executable would reject the command, or would do some of the work itself in
 * a way that the worker does not reproduce.
 */
bool dxc_call_is_possible(const struct request *request, const struct dxc_options *options);

/* Returns the library's result, which the caller releases, or null if it gave none. */
struct dxc_result *dxc_call_run(struct dxc_compiler *compiler, struct request_files *files,
                                const struct dxc_options *options);
