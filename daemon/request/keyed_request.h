/*
 * A request as the daemon holds it, with its toolchain and its cache keys, and the functions that
 * find and store its result under those keys. The struct is reference counted, because a compile
 * that other requests have joined may outlive the client that asked for it.
 */
#pragma once

#include "daemon/services.h"
#include "proto/key.h"

struct keyed_request {
    struct services *daemon;
    uint64_t client_id; /* the number of the client's connection */
    uint32_t id;        /* the request's number on that connection */
    struct request request;
    struct toolchain *toolchain;
    struct remote *remote; /* the client's team cache, or null */
    struct queue *queue;   /* the client's queue, or null */
    bool is_nested;        /* the client was started by a compiler that already holds a job slot */
    enum dedupe_mode dedupe_mode;

    /* Set by keyed_request_prepare(). */
    enum toolchain_mode mode;
    /*
     * If the result may contain the working folder, `keys.spelled` is replaced by the located key,
     * which adds that folder (see proto/key.h).
     */
    struct request_keys keys;
    /* The spelled key without the working folder, for results that do not contain that folder. */
    struct hash spelled_anywhere;

    /*
     * A self-check removed the request's result from the local store. A team cache may still have
     * that result, so it is not asked.
     */
    bool was_taken_back;
    struct equivalence equivalence; /* set by daemon/dedupe/ */

    struct arena arena;
    size_t references;
};

/*
 * Decodes a COMPILE message into a new request. Returns null if the message is malformed.
 * `received_us` is a time from clock_now_us() by which the message had arrived.
 */
struct keyed_request *keyed_request_new(struct services *daemon, struct slice payload,
                                        const struct contents *contents, uint64_t received_us);

struct keyed_request *keyed_request_retain(struct keyed_request *keyed);
void keyed_request_release(struct keyed_request *keyed);

/*
 * Decides how the request runs, whether it is cached, and under which keys. The toolchain must be
 * ready. `difference` says why the client's toolchain may differ from the daemon's, or is null.
 */
void keyed_request_prepare(struct keyed_request *keyed, const char *difference);

/* Returns whether the request may be answered by a cache or by another request's compile. */
bool keyed_request_uses_cache(const struct keyed_request *keyed);

struct remote_keys keyed_request_remote_keys(const struct keyed_request *keyed);

/*
 * Looks the request up in the local store, and returns whether it hit. A hit is also uploaded in
 * the background, if the client's team cache lacks it.
 */
bool keyed_request_find(struct keyed_request *keyed, struct arena *arena, struct result *result);

/*
 * Decodes an entry from a team cache. If the entry can answer the request, stores it locally and
 * returns true.
 */
bool keyed_request_adopt(const struct keyed_request *keyed, struct arena *arena,
                         const struct entry *entry, struct result *result);

/*
 * Stores a result locally and in the team cache, and returns where it was stored. The result must
 * pass result_is_lasting().
 */
struct stored_result keyed_request_keep(const struct keyed_request *keyed,
                                        const struct result *result);
