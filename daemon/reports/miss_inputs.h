/*
 * What went into a request that missed, in brief, so that it can be compared with earlier ones.
 *
 *   inputs ::= source_name output_name working_folder recaches input*
 *   input  ::= kind name value label
 */
#pragma once

#include "daemon/toolchain/identity.h"

/* These numbers are stored: add to the end. */
enum miss_input_kind {
    MISS_INPUT_TOOLCHAIN,
    MISS_INPUT_FLAG,
    MISS_INPUT_DEFINE,
    MISS_INPUT_FILE,
    MISS_INPUT_PATH,
};

struct miss_input {
    enum miss_input_kind kind;
    const char *name; /* with `kind`, it identifies the same input of another request */
    const char *value;
    const char *label; /* what to call it; may be "" */
};

struct miss_inputs {
    const char *source_name;
    const char *output_name;
    const char *working_folder;
    bool recaches;
    VEC(struct miss_input) list;
};

/* Equal for requests that are worth comparing. */
int64_t miss_inputs_family(const struct request *request);

struct slice miss_inputs_encode(struct arena *arena, const struct request *request,
                                const struct identity *identity);

/* `inputs` points into `bytes`. */
bool miss_inputs_decode(struct arena *arena, struct slice bytes, struct miss_inputs *inputs);
