/*
 * The messages between a client and the daemon, and between the daemon and a worker. Each is one
 * frame (see proto/wire.h). docs/formats.md gives the order in which they are sent.
 *
 * Both ends come from the same build of shaderd, so the messages may change freely. Two things must
 * stay fixed, so that different builds of shaderd can detect each other: HELLO is type 1 and starts
 * with BUILD_NAME, and RETIRING is type 2.
 */
#pragma once

#include "proto/fork_offer.h"
#include "proto/process_context.h"
#include "proto/program/settings.h"
#include "proto/result.h"

enum message_type {
    /*
     * Between a client and the daemon. Each comment gives the payload, where `id` is the number
     * that the client gave to a request.
     */
    MESSAGE_HELLO = 1,    /* hello */
    MESSAGE_RETIRING = 2, /* (empty): the daemon takes no new clients */
    MESSAGE_CONTENT,      /* a file's bytes; the daemon numbers these contents from 0 */
    MESSAGE_FORGET,       /* (empty): the daemon drops the contents, and numbers from 0 again */
    MESSAGE_COMPILE,      /* id request */
    MESSAGE_RUN,          /* id fork_offer: the client may run the compiler now */
    MESSAGE_RAN,          /* id fork_outcome result */
    MESSAGE_REPLY,        /* id reply */
    MESSAGE_QUERY,        /* query */
    MESSAGE_REPORT,       /* JSON */
    MESSAGE_PING,         /* (empty): the daemon asks whether the client is running */
    MESSAGE_PONG,         /* (empty) */
    MESSAGE_LOOK,         /* id strings(paths): the daemon asks the client to stat these paths */
    MESSAGE_SEEN,         /* id bytes(hash of the stamps that the client got for a LOOK) */
    MESSAGE_CANCEL,       /* id: the daemon stops that request and replies, if it is unanswered */
    MESSAGE_UNTOUCHED,    /* text(reason): the client ran a program as typed; only for counting */
    /* Between the daemon and a worker. */
    MESSAGE_JOB,        /* request, with its contents inline */
    MESSAGE_OPTIMIZING, /* bytes(hash of the unoptimized module): the worker asks for OPTIMIZED */
    MESSAGE_OPTIMIZED,  /* the stored optimized module, or nothing if the worker must optimize */
    MESSAGE_VALIDATE,   /* strings(target flags) bytes(module) */
    MESSAGE_REFLECT,    /* a module */
    MESSAGE_DONE,       /* result */
};

/* The exit statuses of a worker that cannot go on. */
enum worker_exit {
    /* The worker is from another build of shaderd, or cannot load its library. */
    WORKER_EXIT_CANNOT_START = 78,
    WORKER_EXIT_NO_MEMORY = 79,
};

/* Everything that says how to reach a team cache. Members that are not set are null. */
struct remote_config {
    const char *url;
    const char *token;
    const char *ca_file;
    const char *aws_access_key;
    const char *aws_secret_key;
    const char *aws_session_token;
    const char *aws_region;
    const char *aws_endpoint;
    const char *http_proxy;
    const char *https_proxy;
    const char *no_proxy;
    bool is_read_only;
};

/* How to reach a queue. Members that are not set are null. */
struct queue_config {
    const char *url;
    const char *token;
    const char *ca_file;
};

struct hello {
    const char *build;
    /* The next three are settings for the daemon itself. Each is 0 unless the user has set it. */
    uint64_t jobs;
    uint64_t max_size;
    uint64_t idle_timeout_ms;
    bool is_nested; /* this client was started by a compiler that holds a job slot */
    enum dedupe_mode dedupe_mode;
    struct process_context process_context;
    struct remote_config remote;
    struct queue_config queue;
};

enum reply_origin { REPLY_COMPILED, REPLY_HIT, REPLY_REMOTE_HIT, REPLY_JOINED, REPLY_UNCACHED };

struct reply {
    struct result result;
    enum reply_origin origin;
    uint64_t started_us; /* when the compile or the cache look-up began */
    uint64_t finished_us;
    uint32_t worker_pid; /* 0 if no worker ran */
    /*
     * How many requests the client must have open at once so that the queue's helpers stay busy, or
     * 0 if there is no helper.
     */
    uint32_t wanted_requests;
    bool is_deduplicated; /* deduplication took the result from an equivalent request */
    /*
     * A hash that is equal for requests that deduplication finds equivalent. It is all zeros if it
     * is not known.
     */
    struct hash essence;
};

const char *reply_origin_name(enum reply_origin origin);

enum query_kind {
    QUERY_STATS,
    QUERY_ZERO_STATS,
    QUERY_FAILURES,
    QUERY_EXPLAIN,
    QUERY_STATUS,
    QUERY_TOOLCHAIN,
    QUERY_GC,
    QUERY_CLEAR,
    QUERY_VERIFY,
    QUERY_COMMIT, /* answered once all results and counts so far are in the database */
    QUERY_PUSH,   /* uploads one page of the store's entries to the client's team cache */
    QUERY_STOP,
};

struct query {
    enum query_kind kind;
    uint32_t limit; /* the most rows to list; for QUERY_PUSH, the page's position in the store */
    struct toolchain_ref toolchain;
};

struct remote_config remote_config_from(const struct settings *settings, struct arena *arena);
void remote_config_encode(struct buf *out, const struct remote_config *config);
struct remote_config remote_config_decode(struct wire_reader *reader);

struct queue_config queue_config_from(const struct settings *settings, struct arena *arena);
void queue_config_encode(struct buf *out, const struct queue_config *config);
struct queue_config queue_config_decode(struct wire_reader *reader);

/* Each of these functions appends one frame. */
void message_put_hello(struct buf *out, const struct hello *hello);
void message_put_compile(struct buf *out, uint32_t id, const struct request *request);
void message_put_run(struct buf *out, uint32_t id, struct fork_offer offer);
void message_put_ran(struct buf *out, uint32_t id, enum fork_outcome fork_outcome,
                     const struct result *result);
void message_put_cancel(struct buf *out, uint32_t id);
void message_put_look(struct buf *out, uint32_t id, const struct strings *paths);
void message_put_reply(struct buf *out, uint32_t id, const struct reply *reply);
void message_put_query(struct buf *out, const struct query *query);
void message_put_job(struct buf *out, const struct request *request);
void message_put_validate(struct buf *out, const struct strings *target_flags, struct slice module);
void message_put_done(struct buf *out, const struct result *result);

/*
 * Each of these functions decodes a payload, and returns whether it was well formed. The decoded
 * values point into the payload. message_get_hello() sets `build` even if the rest of the payload
 * is malformed.
 */
bool message_get_hello(struct slice payload, struct hello *hello);
bool message_get_compile(struct slice payload, struct arena *arena, const struct contents *contents,
                         uint32_t *id, struct request *request);
bool message_get_run(struct slice payload, struct fork_offer *offer);
bool message_get_ran(struct slice payload, struct arena *arena, uint32_t *id,
                     enum fork_outcome *fork_outcome, struct result *result);
bool message_get_reply(struct slice payload, struct arena *arena, struct reply *reply);
bool message_get_seen(struct slice payload, uint32_t *id, struct hash *stamps);
bool message_get_query(struct slice payload, struct query *query);
bool message_get_done(struct slice payload, struct arena *arena, struct result *result);

/* If `frame` is a PING or a LOOK, appends a client's answer and returns true. */
bool message_answer(struct buf *out, struct frame frame);

/* Returns the id at the start of a RUN, a CANCEL or a REPLY. */
uint32_t message_get_id(struct slice payload);
