/*
 * Gives a request that has no exact hit the result of an equivalent request: one with the same
 * essence (see essence.h). Only a success without messages that shows no path is shared.
 *
 * After a compile, a link (see link.h) leads from the hash of the request's essence to its result.
 * An equivalent request follows that link, and stores a copy of the result under its own exact key.
 * The toolchain's self-check has a sample of those requests compiled anyway, and compared.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/*
 * Looks in the local store for an equivalent request's result. If that result may be used, this
 * stores a copy for the request and returns true.
 */
bool dedupe_find(struct keyed_request *keyed, struct arena *arena, struct result *result);

/* After dedupe_find() has failed: returns whether an equivalent request's result may still come. */
bool dedupe_may_share(const struct keyed_request *keyed);

/* The same as dedupe_find(), for the entry that a link in the team cache led to. */
bool dedupe_adopt(struct keyed_request *keyed, struct arena *arena, const struct entry *entry,
                  struct result *result);

/* Reports the result of the request's own compile. `stored` is null if it was not stored. */
void dedupe_take_compiled(struct keyed_request *keyed, const struct result *result,
                          const struct stored_result *stored);

/* Returns why the toolchain's requests are not deduplicated at present, or null. */
const char *dedupe_limitation(struct services *daemon, const char *toolchain_id,
                              enum dialect dialect);
