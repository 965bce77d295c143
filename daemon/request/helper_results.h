/* Where the results that came from one helper were stored, so that they can be taken out again. */
#pragma once

#include "cache/store.h"
#include "proto/result.h"

struct keyed_request;

/* A zero-filled struct is empty. */
struct helper_results {
    struct buf all; /* of struct result_keys, the oldest first; only the latest 131,072 or more */
};

/* For a result that keyed_request_keep() has just kept. */
void helper_results_add(struct helper_results *results, const struct keyed_request *keyed,
                        const struct result *result);

/* Turns those entries into misses, in the store and in the team caches. Leaves it empty. */
void helper_results_revoke(struct helper_results *results, struct store *store);

void helper_results_close(struct helper_results *results);
