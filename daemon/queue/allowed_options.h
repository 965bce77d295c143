/*
 * Decides which command lines may go through the queue. A helper runs the options of any client, so
 * it takes only those that neither read nor write a file of its own, nor start another program.
 */
#pragma once

#include "proto/request.h"

bool queue_allows_options(const struct request *request);
