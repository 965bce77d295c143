/*
 * The parts of a wrapper that are the same for every dialect that lists its outputs and candidates.
 * Such a compiler parses its command line into one input, and names these functions as its
 * `prepare` and `emit` operations, or calls them from its own.
 */
#pragma once

#include "client/compilers/invocation.h"

/*
 * Adds an output to `input`, and returns the placeholder for its path in the flags. `path` is as it
 * was typed, and is "-" for OUTPUT_ON_STDOUT. The first output is the main one. An OUTPUT_TEMPORARY
 * gets a generated file name that ends in `extension`. The extension is part of the key, so pass ""
 * unless it affects what the compiler writes.
 */
const char *listed_outputs_add(struct parsed_input *input, struct arena *arena,
                               struct expected_output output, enum output_place place,
                               const char *extension);

/* Makes the invocation's one task, which runs the command as typed if it cannot be cached. */
void listed_outputs_prepare(struct invocation *invocation, struct sources *sources);

/* Writes the messages and every output, and returns the exit status. */
int listed_outputs_emit(struct invocation *invocation, struct buf *errors);
