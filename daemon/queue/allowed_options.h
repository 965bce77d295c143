/*
 * Decides which command lines may go through the queue. A helper runs compiles for any client, so
 * it accepts only options that do not read or write the helper's files, and do not start another
 * program.
 */
#pragma once

#include "proto/request.h"

bool queue_allows_options(const struct request *request);
