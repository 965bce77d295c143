/*
 * Gives a request that has no exact hit the result of an equivalent request: one with the same
 * essence (see essence.h). A result is shared only if the compile succeeded, printed no messages,
 * and put no path in its output.
 *
 * After a compile, a link (see link.h) leads from the hash of the request's essence to its result.
 * An equivalent request follows that link, and stores a copy of the result under its own exact key.
 * As a self-check, a sample of those requests is compiled anyway, and the two results are compared.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/*
 * Looks in the local store for an equivalent request's result. If that result may be used, this
 * stores a copy for the request and returns true.
 */
bool dedupe_find(struct keyed_request *keyed, struct arena *arena, struct result *result);

/*
 * Returns whether the request may still be given an equivalent request's result, from the team
 * cache or from a compile in progress. Call this after dedupe_find() has returned false.
 */
bool dedupe_may_share(const struct keyed_request *keyed);

/* Like dedupe_find(), but uses `entry`, which was found by following a link in the team cache. */
bool dedupe_adopt(struct keyed_request *keyed, struct arena *arena, const struct entry *entry,
                  struct result *result);

/*
 * Tells deduplication the result of the request's own compile, so that equivalent requests can
 * share it. `stored` says where the result was stored, and is null if it was not stored.
 */
void dedupe_take_compiled(struct keyed_request *keyed, const struct result *result,
                          const struct stored_result *stored);

/* Returns why the toolchain's requests are not deduplicated at present, or null. */
const char *dedupe_limitation(struct services *daemon, const char *toolchain_id,
                              enum dialect dialect);
