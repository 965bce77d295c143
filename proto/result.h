/*
 * A result: what a compile made, or why it made nothing.
 *
 *   record ::= outcome product diagnostics printed cause warnings errors status echo
 *              plain_us number(count) (parent include)*
 *   result ::= record bytes(artifact) uncached wanted_file wanted_is_angled would_succeed
 *              compile_us cpu_us
 *
 * Caches keep the record, beside the artifact's bytes. Its grammar is part of their formats.
 * `status` is the `exit_status` of a failure. In a success it is the `start_up_steps`, which lets
 * releases that do not know of that number still read the record.
 */
#pragma once

#include "proto/include_trace.h"

/* These numbers are stored in records, so add new outcomes at the end. */
enum outcome {
    /* shaderd could not run the compile. This comes first, so that zero does not mean success. */
    OUTCOME_FAULT,
    OUTCOME_SUCCESS, /* set by result_succeed() alone */
    OUTCOME_ERROR,   /* the compiler rejected the source */
    OUTCOME_NO_STAGE,
    OUTCOME_INVALID, /* the validator rejected the module */
    OUTCOME_CRASH,   /* the compiler died, or failed without a message */
    OUTCOME_LIMIT,
    OUTCOME_UNSUPPORTED,   /* only the real compiler can answer, given the command as typed */
    OUTCOME_NEEDS_INCLUDE, /* the compiler asked for the include in `cause`; the scan missed it */
};

/*
 * Where glslang printed the source's name. The name itself is left out, so that sources with
 * different names can share the result.
 */
enum echo { ECHO_NONE, ECHO_ON_STDOUT, ECHO_ON_STDERR };

struct result {
    enum outcome outcome;
    enum product product;
    struct slice artifact;    /* whole and checked, if this is a success; otherwise empty */
    struct slice diagnostics; /* the compiler's stderr, without glslc's closing count */
    struct slice printed;     /* the compiler's stdout */
    const char *cause; /* shaderd's own message, or null; for a success, why it has no verdict */
    uint32_t warnings;
    uint32_t errors;
    uint32_t exit_status; /* of a compiler that failed; 0 if none ran to its end */
    enum echo echo;
    uint64_t plain_us;      /* the CPU time that the plain compiler would need, with its start-up */
    uint8_t start_up_steps; /* how much of that is start-up; see result_set_plain_time() */
    struct include_trace trace;

    const char *uncached; /* why this result is valid only for its own request, or null */
    uint32_t wanted_file; /* with OUTCOME_NEEDS_INCLUDE: the file that asked */
    bool wanted_is_angled;
    /* With OUTCOME_UNSUPPORTED: a worker's compiler succeeded, but its outputs cannot be used. */
    bool would_succeed;
    uint64_t compile_us; /* how long this compile took; 0 for a stored result */
    uint64_t cpu_us;     /* the CPU time that it used */

    /* The artifact compressed with zstd, if a helper sent it that way. It is never encoded. */
    struct slice packed_artifact;
};

/* Makes `result` a success, unless `artifact` is not a whole `product`. Borrows the bytes. */
bool result_succeed(struct result *result, enum product product, struct slice artifact);

/* Makes `result` a failure, and keeps its diagnostics. */
void result_fail(struct result *result, enum outcome outcome, const char *cause);

/*
 * Sets the CPU time that the plain compiler would need, and the part of it that is the compiler's
 * start-up, which is 0 if it is not known. The remaining part is kept to within about 3%.
 */
void result_set_plain_time(struct result *result, uint64_t plain_us, uint64_t start_up_us);

/* Returns the part of `plain_us` that is the compiler's start-up, or 0 if it is not known. */
uint64_t result_start_up_us(const struct result *result);

/* Returns a copy that borrows nothing from the original. */
struct result result_copy(struct arena *arena, const struct result *result);

/*
 * Returns whether the same request would get the same result again. Only such results are replayed.
 */
bool result_is_lasting(const struct result *result);

/* Returns whether the result could be an answer to `request`. */
bool result_fits(const struct result *result, const struct request *request);

/* Returns whether the result depends on how the request spells its paths. */
bool result_shows_path(const struct result *result, const struct request *request);

/* Returns whether the result shows a real path that even its spelled key leaves out. */
bool result_shows_unkeyed_path(const struct result *result, const struct request *request);

/* Returns the main output of a success as binary SPIR-V, or nothing if it is not SPIR-V. */
struct slice result_module(const struct result *result, struct arena *arena);

/* Returns whether `text` occurs in an output or a message. */
bool result_contains(const struct result *result, struct slice text);

const char *outcome_name(enum outcome outcome);

void result_encode_record(struct buf *out, const struct result *result);

/*
 * Decodes a stored result, which then points into `record` and `artifact`. Returns false if either
 * is damaged.
 */
bool result_decode_record(struct arena *arena, struct slice record, struct slice artifact,
                          struct result *result);

void result_encode(struct buf *out, const struct result *result);
void result_decode(struct wire_reader *reader, struct arena *arena, struct result *result);
