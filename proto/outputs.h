/*
 * Converts between the outputs that a request lists and the single `artifact` of its result. If the
 * request has one output, the artifact is that output. Otherwise the artifact is a pack of all the
 * outputs (see product_pack()).
 */
#pragma once

#include "proto/result.h"

/* Returns the product of a request that lists these outputs. There must be at least one. */
enum product outputs_product(const struct request_outputs *outputs);

/*
 * Makes up a file name for output number `index`, with the given extension, which may be "". No
 * shader contains such a name by chance, so a result that contains it depends on its output's path.
 */
const char *outputs_make_up_name(struct arena *arena, size_t index, const char *extension);

/*
 * Makes `result` a success from `files`, which has one item for each output of the request. For an
 * OUTPUT_ON_STDOUT, the item is ignored, and the bytes are moved from `result->printed` instead.
 * Returns false, and leaves a failure in `result`, if an output is incomplete or the result
 * contains a name from outputs_make_up_name().
 */
bool outputs_succeed(struct result *result, struct arena *arena, const struct request *request,
                     const struct slice *files);

/*
 * If the result contains a name from outputs_make_up_name(), changes the outcome to
 * OUTCOME_UNSUPPORTED and returns true. Only a run with the caller's own output paths can give the
 * right result then.
 */
bool outputs_refuse_made_up_name(struct result *result);

/* Returns the bytes of one output of a success. The first output is the main one. */
struct slice outputs_get(const struct result *result, size_t index);
