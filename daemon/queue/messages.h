/*
 * The messages between a client and a helper, in the encoding of proto/wire.h.
 *
 *   job     ::= text(client) number(id) strings(flags) strings(defines) text(suffix)
 *               number(count of include folders) timeout_ms max_memory number(count) file*
 *   file    ::= bytes(SHA-256 of its content) folder number(count) include*
 *   include ::= name is_angled origin base file
 *   answer  ::= number(id) text(helper) number(status) compile_us bytes(envelope)
 *
 * A job has no field for a path or a program. The helper compiles under made-up names, and a result
 * that shows one is not used. The envelope is the team cache's, under the team cache's plain key.
 * The helper works that key out from what it compiled, so a job that was damaged on its way gives
 * an envelope that the client refuses.
 */
#pragma once

#include "cache/sha256.h"
#include "proto/key.h"
#include "proto/result.h"

enum {
    QUEUE_MAX_JOB_SIZE = 1 << 20,
    QUEUE_MAX_SOURCES_SIZE = 16 << 20, /* of a job's files together */
    QUEUE_MAX_ANSWER_SIZE = 16 << 20,
    QUEUE_MAX_NAME_SIZE = 96,
};

/* Whether it can name a client, a helper or a toolchain: it is safe in a key and on a terminal. */
bool queue_name_is_sound(const char *name);

/* The sound name that is nearest to `text`, which is not empty. */
const char *queue_name_from(struct arena *arena, const char *text);

/* A name of twice `size` characters, which cannot be guessed. `size` is at most 32. */
const char *queue_name_random(struct arena *arena, size_t size);

/* Whether a job can hold `request`, and a helper's result for it could be used. */
bool queue_can_carry(const struct request *request);

/* `digest` gives a content's SHA-256. */
void queue_job_encode(struct buf *out, const char *client, uint64_t id,
                      const struct request *request, key_digest_fn *digest);

struct queue_job {
    const char *client; /* null if the message does not even say whom to answer */
    uint64_t id;
    struct request request;     /* each file's `content` is null */
    VEC(struct sha256) digests; /* of those contents */
};

/* Reads in place. False unless the job is sound, and every option in it is known. */
bool queue_job_decode(struct slice message, struct arena *arena, struct queue_job *job);

/* The key that an answer to `request` is sealed under. */
struct sha256 queue_result_key(const struct request *request, const char *toolchain,
                               key_digest_fn *digest);

/* These numbers travel: add to the end. */
enum queue_status {
    QUEUE_COMPILED,
    QUEUE_NOT_CLEAN, /* an error, a warning, a crash or a limit, for the client to meet itself */
    QUEUE_NOT_UNDERSTOOD, /* the job is damaged or too large, or has an unknown option */
    QUEUE_LACKS_FILE,
    QUEUE_DECLINED, /* the helper is stopping */
};

struct queue_answer {
    uint64_t id;
    const char *helper;
    enum queue_status status;
    uint64_t compile_us;
    struct slice envelope; /* with QUEUE_COMPILED */
};

/* The envelope for a result. Empty if it is no silent success, or is too large. */
struct slice queue_result_seal(struct arena *arena, const struct sha256 *key,
                               const struct result *result);

enum queue_verdict { QUEUE_RESULT_USABLE, QUEUE_RESULT_SHOWS_PATH, QUEUE_RESULT_DAMAGED };

/* Opens an envelope, and checks that its result answers `request`, however that spells paths. */
enum queue_verdict queue_result_open(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, const struct request *request,
                                     struct result *result);

void queue_answer_encode(struct buf *out, const struct queue_answer *answer);

/* Reads in place. Even if the answer is not sound, `id` is set, to 0 if it cannot be read. */
bool queue_answer_decode(struct slice message, struct queue_answer *answer);
