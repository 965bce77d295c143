/*
 * A link is a small cache entry under the hash of an essence. Its record is the key of a result
 * that was compiled for a request with that essence. Taking that result back, or evicting it,
 * therefore leaves a link that leads nowhere.
 *
 *   local link  ::= the 16 bytes of a key | 'N'   ; 'N': the result could not be shared
 *   remote link ::= the 32 bytes of a key in the team cache
 */
#pragma once

#include "daemon/request/keyed_request.h"

enum link_status { LINK_ABSENT, LINK_FOUND, LINK_UNSHAREABLE };

/* Follows the request's link in the local store, and sets `entry` if that leads to one. */
enum link_status link_follow(const struct keyed_request *keyed, struct arena *arena,
                             struct entry *entry);

/* Links the request's essence to a result. With null `key`, notes that there is none to share. */
void link_store(const struct keyed_request *keyed, const struct hash *key);

/* Uploads a link to the team cache that the result went to, if there is one. */
void link_upload(const struct keyed_request *keyed, const struct stored_result *stored);
