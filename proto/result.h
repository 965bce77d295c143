/*
 * A result: what a compile made, or why it made nothing.
 *
 *   record ::= outcome product diagnostics printed cause warnings errors status echo
 *              plain_us number(count) (parent include)*
 *   result ::= record bytes(artifact) uncached wanted_file wanted_is_angled would_succeed
 *              compile_us cpu_us
 *
 * Caches store the record beside the artifact's bytes, so the record's grammar is part of the
 * caches' formats. `status` is `exit_status` in a failure, and `start_up_steps` in a success. The
 * two share a field so that releases of shaderd without `start_up_steps` can still read the record.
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
 * The stream on which glslang printed the source's name. The result does not hold the name itself,
 * so that sources with different names can share the result.
 */
enum echo { ECHO_NONE, ECHO_ON_STDOUT, ECHO_ON_STDERR };

struct result {
    enum outcome outcome;
    enum product product;
    struct slice artifact; /* the output, checked to be whole, of a success; otherwise empty */
    /* The compiler's stderr, without glslc's final count of errors and warnings. */
    struct slice diagnostics;
    struct slice printed; /* the compiler's stdout */
    /*
     * A message from shaderd itself, or null. In a success, it says why the validator could not
     * judge the module.
     */
    const char *cause;
    uint32_t warnings;
    uint32_t errors;
    uint32_t exit_status; /* the status of a compiler that failed; 0 if no compiler exited */
    enum echo echo;
    uint64_t plain_us; /* the CPU time that a plain run would need, including its start-up */
    /* The start-up's share of `plain_us`, on a logarithmic scale; see result_set_plain_time(). */
    uint8_t start_up_steps;
    struct include_trace trace;

    /* Why this result must not be stored or given to another request, or null. */
    const char *uncached;
    /* With OUTCOME_NEEDS_INCLUDE: the index of the request's file that has the #include. */
    uint32_t wanted_file;
    bool wanted_is_angled;
    /*
     * With OUTCOME_UNSUPPORTED: the compile succeeded in a worker, but its outputs may differ from
     * the executable's and so cannot be used.
     */
    bool would_succeed;
    uint64_t compile_us; /* how long this compile took; 0 for a stored result */
    uint64_t cpu_us;     /* the CPU time that this compile used */

    /*
     * The artifact compressed with zstd, if a helper on the queue sent it that way. result_encode()
     * leaves this member out.
     */
    struct slice packed_artifact;
};

/*
 * Makes `result` a success that borrows `artifact`, and returns true. If `artifact` is too large or
 * is not a whole `product`, makes `result` a failure and returns false.
 */
bool result_succeed(struct result *result, enum product product, struct slice artifact);

/* Makes `result` a failure, and keeps its diagnostics. */
void result_fail(struct result *result, enum outcome outcome, const char *cause);

/*
 * Records the CPU time that a plain run would need, and how much of that time is the compiler's
 * start-up. `start_up_us` is 0 if it is not known. The start-up is stored in one byte, so the
 * difference of the two times is accurate only to about 3%.
 */
void result_set_plain_time(struct result *result, uint64_t plain_us, uint64_t start_up_us);

/* Returns the part of `plain_us` that is the compiler's start-up, or 0 if it is not known. */
uint64_t result_start_up_us(const struct result *result);

/* Returns a copy that borrows nothing from the original. */
struct result result_copy(struct arena *arena, const struct result *result);

/*
 * Returns whether the same request would get the same result again, which is not certain after a
 * crash, for example. Only such results are cached.
 */
bool result_is_lasting(const struct result *result);

/*
 * Returns whether the result could be an answer to `request`: a success has the products that the
 * request asks for, and the trace follows only includes that the request has.
 */
bool result_fits(const struct result *result, const struct request *request);

/* Returns whether the result depends on how the request spells its paths. */
bool result_shows_path(const struct result *result, const struct request *request);

/* Returns whether the result contains a real path that even the request's spelled key omits. */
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
