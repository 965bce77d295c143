/*
 * Converts between the outputs that a request lists and the single artifact of its result. The
 * artifact of a request with one output is that output. Several outputs are packed into one.
 */
#pragma once

#include "proto/result.h"

/* Returns the product of a request that lists these outputs. There must be at least one. */
enum product outputs_product(const struct request_outputs *outputs);

/*
 * Returns a file name for the output of that index, with the given extension, which may be "". No
 * shader holds such a name by chance, so a result that does hold it depends on its output's path.
 */
const char *outputs_make_up_name(struct arena *arena, size_t index, const char *extension);

/*
 * Makes `result` a success from `files`, which has one item for each output of the request. The
 * item for an OUTPUT_ON_STDOUT is ignored, and `result->printed` is moved into its place. Returns
 * false, and leaves a failure in `result`, if an output is incomplete or shows a made-up name.
 */
bool outputs_succeed(struct result *result, struct arena *arena, const struct request *request,
                     const struct slice *files);

/*
 * If the result shows a made-up name, makes it OUTCOME_UNSUPPORTED and returns true. Only a run
 * with the caller's own paths can give the right result then.
 */
bool outputs_refuse_made_up_name(struct result *result);

/* Returns the bytes of one output of a success. The first output is the main one. */
struct slice outputs_get(const struct result *result, size_t index);
