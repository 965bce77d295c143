/* Prints the reports of `failures` and `explain`, in which many rows often share one cause. */
#pragma once

#include "proto/program/json.h"

/*
 * How many rows to ask the daemon for, so that the counts cover a whole build. A count that may
 * have been cut short by this limit is printed as "at least".
 */
enum { CAUSES_ROW_COUNT = 1000 };

/*
 * Each groups the report's rows by cause, and prints the latest `limit` causes with their counts.
 */
typedef void causes_print_fn(const json_t *report, size_t limit);

causes_print_fn causes_print_failures;
causes_print_fn causes_print_misses;
