/*
 * A summary of the inputs of a request that missed in the local store, which `explain` compares
 * with the summary of the previous compile of the same variant (see last_build.h).
 *
 *   inputs ::= source_name output_name working_folder recaches input*
 *   input  ::= kind name value label
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* These numbers are stored, so add new kinds at the end. */
enum miss_input_kind {
    MISS_INPUT_TOOLCHAIN,
    MISS_INPUT_FLAG,
    MISS_INPUT_DEFINE,
    MISS_INPUT_FILE,
    MISS_INPUT_PATH,
    /* The kinds below are not inputs, and are left out of the decoded list. */
    /* A key under which the result may be stored. The key's bytes replace name, value and label. */
    MISS_INPUT_KEY,
    /*
     * The result came from a team cache or from another request's compile. No name, value or label
     * follows.
     */
    MISS_INPUT_NOT_COMPILED,
};

/*
 * The `name` of the MISS_INPUT_PATH input that holds the source's path. All other inputs of that
 * kind are include folders.
 */
#define MISS_INPUT_SOURCE_PATH "of the source"

struct miss_input {
    enum miss_input_kind kind;
    const char *name; /* with `kind`, identifies the same input in another request */
    const char *value;
    const char *label; /* the name to show to people; may be "" */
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

/*
 * Returns the request's family, which is a hash of the source's file name. `explain` compares only
 * requests of the same family.
 */
int64_t miss_inputs_family(const struct request *request);

struct slice miss_inputs_encode(struct arena *arena, const struct keyed_request *keyed,
                                bool was_compiled);

/* Returns false if the bytes are damaged. The decoded `inputs` point into `bytes`. */
bool miss_inputs_decode(struct arena *arena, struct slice bytes, struct miss_inputs *inputs);
