/* Notes what became of each request, for `stats`, `failures` and `explain`. */
#pragma once

#include "daemon/order.h"

void journal_reply(const struct order *order, const struct reply *reply,
                   bool has_skipped_optimizer);

/* For a failure that no reply tells of, since a retry made up for it. */
void journal_failure(const struct order *order, const struct result *result);
