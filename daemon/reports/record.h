/* Notes what became of each request, for `stats`, `failures` and `explain`. */
#pragma once

#include "daemon/request/keyed_request.h"

void record_reply(const struct keyed_request *keyed, const struct reply *reply,
                  bool has_skipped_optimizer);

/* For a failure that no reply tells of, since a retry made up for it. */
void record_failure(const struct keyed_request *keyed, const struct result *result);
