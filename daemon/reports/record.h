/*
 * Records what became of each request: the counters that `stats` shows, the failures that
 * `failures` lists, and the inputs that `explain` compares. The store's thread does the writing.
 */
#pragma once

#include "daemon/request/keyed_request.h"

void record_reply(const struct keyed_request *keyed, const struct reply *reply,
                  bool has_skipped_optimizer);

/* Records a failure that no reply reports, such as a crash whose retry succeeded. */
void record_failure(const struct keyed_request *keyed, const struct result *result);

/* Adds a failure of that `kind` for a difference that a self-check has found. */
void record_mismatch(struct store *store, const struct request *request, const char *kind,
                     const char *cause);
