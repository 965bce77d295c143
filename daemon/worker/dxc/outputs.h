/* Turns the library's result into the files and the messages that the executable would write. */
#pragma once

#include "daemon/worker/dxc/api.h"
#include "proto/dxc_options.h"
#include "proto/result.h"

/* Returns whether the worker can make every output of the request. */
bool dxc_outputs_are_possible(const struct request *request, const struct dxc_options *options);

/* Returns a success, a compile error, or OUTCOME_UNSUPPORTED if the executable must run instead. */
struct result dxc_outputs_collect(struct arena *arena, const struct request *request,
                                  const struct dxc_options *options, struct dxc_compiler *compiler,
                                  struct dxc_result *compiled);
