/* Exponential backoff: the delay before the next try doubles with each failure in a row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct backoff_range {
    uint64_t first_ms;
    uint64_t longest_ms;
};

/*
 * The delays for a short-lived lack of processes, memory or access to a file. One delay of each
 * length, from the first to the longest, adds up to about 2.5 seconds.
 */
#define BACKOFF_FOR_RESOURCES ((struct backoff_range){5, 1280})

/* The state of one series of retries. A zero-filled struct means that nothing has failed yet. */
struct backoff {
    uint64_t delay_ms; /* the delay after the latest failure */
};

/* Notes a failure, and returns how long to wait before the next try. */
uint64_t backoff_next_ms(struct backoff *backoff, struct backoff_range range);

/* Notes a success, so that the next failure gets the first delay again. */
void backoff_reset(struct backoff *backoff);

bool backoff_is_at_longest(const struct backoff *backoff, struct backoff_range range);

/*
 * Sleeps for the next delay of BACKOFF_FOR_RESOURCES, and returns true. Returns false without
 * sleeping once the longest delay has been used, and the caller should then give up.
 */
bool backoff_sleep(struct backoff *backoff);
