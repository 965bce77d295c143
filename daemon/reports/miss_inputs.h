/*
 * What went into a request that missed in the local store, in brief, so that `explain` can compare
 * it with that request's last build.
 *
 *   inputs ::= source_name output_name working_folder recaches input*
 *   input  ::= kind name value label
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* These numbers are stored: add to the end. */
enum miss_input_kind {
    MISS_INPUT_TOOLCHAIN,
    MISS_INPUT_FLAG,
    MISS_INPUT_DEFINE,
    MISS_INPUT_FILE,
    MISS_INPUT_PATH,
    /* These are no inputs, and are left out of the decoded list. */
    MISS_INPUT_KEY, /* bytes, in place of the three texts: a key that its result may have */
    MISS_INPUT_NOT_COMPILED, /* with no texts: a team cache or another's compile answered it */
};

/* The name of the MISS_INPUT_PATH that is the source's. The others are of include folders. */
#define MISS_INPUT_SOURCE_PATH "of the source"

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
    bool was_compiled;
    VEC(struct miss_input) list;
    VEC(struct slice) keys;
};

/* Equal for requests that are worth comparing. */
int64_t miss_inputs_family(const struct request *request);

struct slice miss_inputs_encode(struct arena *arena, const struct keyed_request *keyed,
                                bool was_compiled);

/* `inputs` points into `bytes`. */
bool miss_inputs_decode(struct arena *arena, struct slice bytes, struct miss_inputs *inputs);
