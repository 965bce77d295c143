/*
 * The messages between a client and a helper, in the encoding of proto/wire.h.
 *
 *   job     ::= text(client) number(id) strings(flags) strings(defines) text(path_effect)
 *               number(count of include folders) timeout_ms max_memory number(count) file*
 *               paths?
 *   paths   ::= source_name (include folder)* real_path* number(count) include*
 *               number(count) output*
 *   file    ::= bytes(SHA-256 of its content) folder number(count) include*
 *   include ::= name is_angled origin base file
 *   answer  ::= number(id) text(helper) number(status) compile_us bytes(envelope)
 *
 * A job for a libshaderc has no field for a path or a program. The helper compiles under made-up
 * file names, and a result that contains one of those names is not used. Only a job for a dialect
 * that lists candidates (Slang or DXC) has `paths`, because those compilers tell files apart by
 * their paths. The helper uses the paths only as names for the job's own files, and never opens
 * them.
 *
 * A result is sent in the same envelope format as a team cache's entry, under the request's plain
 * team-cache key. The helper computes that key from what it compiled, so if a job was damaged in
 * transit, the key differs and the client refuses the envelope.
 */
#pragma once

#include "cache/sha256.h"
#include "proto/key.h"
#include "proto/result.h"

enum {
    QUEUE_MAX_JOB_SIZE = 1 << 20,
    QUEUE_MAX_SOURCES_SIZE = 16 << 20, /* for all the files of one job together */
    QUEUE_MAX_ANSWER_SIZE = 16 << 20,
    QUEUE_MAX_NAME_SIZE = 96,
};

/*
 * Returns whether `name` may name a client, a helper or a toolchain. Such a name is safe to use in
 * a Redis key and to print on a terminal.
 */
bool queue_name_is_sound(const char *name);

/* Makes a valid name from `text`, which must not be empty, by replacing and cutting characters. */
const char *queue_name_from(struct arena *arena, const char *text);

/* Returns a name of 2 * `size` characters that cannot be guessed. `size` is at most 32. */
const char *queue_name_random(struct arena *arena, size_t size);

/*
 * Returns whether `request` may be sent to a helper: a job message must be able to describe it, and
 * the helper's result must be usable.
 */
bool queue_can_carry(const struct request *request);

/* Appends a job message. `digest` returns the SHA-256 of a file's content. */
void queue_job_encode(struct buf *out, const char *client, uint64_t id,
                      const struct request *request, key_digest_fn *digest);

struct queue_job {
    const char *client; /* null if the message is too damaged to say whom to answer */
    uint64_t id;
    struct request request;     /* each file's `content` is null */
    VEC(struct sha256) digests; /* the SHA-256 of each file */
};

/*
 * Decodes a job for a toolchain of `dialect`. The strings in `job` point into `message`. Returns
 * false if the job is malformed, or has an option that a helper does not allow.
 */
bool queue_job_decode(struct slice message, enum dialect dialect, struct arena *arena,
                      struct queue_job *job);

/* Returns the key that the envelope of an answer to `request` must carry. */
struct sha256 queue_result_key(const struct request *request, const char *toolchain,
                               key_digest_fn *digest);

/* These numbers are sent between machines, so add new values at the end. */
enum queue_status {
    QUEUE_COMPILED,
    /*
     * The compile had an error or a warning, crashed, or exceeded a limit. The client compiles the
     * job itself.
     */
    QUEUE_NOT_CLEAN,
    QUEUE_NOT_UNDERSTOOD, /* the job is damaged or too large, or has an unknown option */
    QUEUE_LACKS_FILE,
    QUEUE_DECLINED, /* the helper is stopping */
};

struct queue_answer {
    uint64_t id;
    const char *helper;
    enum queue_status status;
    uint64_t compile_us;
    struct slice envelope; /* only with QUEUE_COMPILED */
};

/*
 * Returns the envelope for a result. It is empty if the result is too large, or is anything but a
 * success with no messages.
 */
struct slice queue_result_seal(struct arena *arena, const struct sha256 *key,
                               const struct result *result);

enum queue_verdict { QUEUE_RESULT_USABLE, QUEUE_RESULT_SHOWS_PATH, QUEUE_RESULT_DAMAGED };

/*
 * Decodes an envelope into `result`, and checks that the result fits `request`. A result that
 * contains a path from the helper's compile is not usable.
 */
enum queue_verdict queue_result_open(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, const struct request *request,
                                     struct result *result);

void queue_answer_encode(struct buf *out, const struct queue_answer *answer);

/*
 * Decodes an answer, whose strings then point into `message`. Returns false if the answer is
 * malformed. Even then `answer->id` is set, to 0 if the id cannot be read.
 */
bool queue_answer_decode(struct slice message, struct queue_answer *answer);
