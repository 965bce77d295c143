/* Asks the daemon for a report. */
#pragma once

#include "client/exec/setup.h"
#include "proto/message.h"
#include "proto/program/json.h"

/*
 * Returns the daemon's report. Starts the daemon if none runs, unless the query is for its status
 * or is a stop. A stop returns once the daemon has exited. If no report arrives, returns null and
 * sets `error` to an errno value.
 */
json_t *query_daemon(const struct setup *setup, enum query_kind kind, uint32_t limit, int *error);

/* Returns whether an error from query_daemon() only means that no daemon is running. */
bool query_found_none(int error);
