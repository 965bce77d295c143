/* Asks the daemon for a report. */
#pragma once

#include "client/exec/setup.h"
#include "proto/message.h"
#include "proto/program/json.h"

/*
 * Starts the daemon if need be, except to ask for its status or to stop it. A stop returns once
 * the daemon has exited. Null, with an errno value in `error`, if no report came.
 */
json_t *query_daemon(const struct setup *setup, enum query_kind kind, uint32_t limit, int *error);

/* Whether that error only means that no daemon runs. */
bool query_found_none(int error);
