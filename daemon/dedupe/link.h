/*
 * A link is a small cache entry whose key is the hash of an essence. Its record is the key of a
 * result that was compiled for a request with that essence. If a self-check takes that result back,
 * or the result is evicted, the link dangles and gives no result.
 *
 *   local link  ::= the 16 bytes of a key | 'N'   ; 'N': the result could not be shared
 *   remote link ::= the 32 bytes of a key in the team cache
 */
#pragma once

#include "daemon/request/keyed_request.h"

enum link_status { LINK_ABSENT, LINK_FOUND, LINK_UNSHAREABLE };

/* Follows the request's link in the local store. With LINK_FOUND, `entry` is the linked result. */
enum link_status link_follow(const struct keyed_request *keyed, struct arena *arena,
                             struct entry *entry);

/*
 * Stores a link from the request's essence to the result under `key`. If `key` is null, records
 * that results with this essence cannot be shared.
 */
void link_store(const struct keyed_request *keyed, const struct hash *key);

/* If the result was uploaded to a team cache, uploads a link to that result to the same cache. */
void link_upload(const struct keyed_request *keyed, const struct stored_result *stored);
