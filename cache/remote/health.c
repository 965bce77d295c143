#include "cache/remote/health.h"

#include "proto/platform/log.h"

#include <stdio.h>

enum { ERRORS_TOLERATED = 3 };

static const struct backoff_range backoff_range = {.first_ms = 1000, .longest_ms = 60000};

void health_note_success(struct health *health)
{
    health->errors_in_a_row = 0;
    backoff_reset(&health->backoff);
    health->retry_at_ms = 0;
}

void health_note_error(struct health *health, const char *cause, uint64_t now_ms)
{
    health->errors++;
    snprintf(health->last_error, sizeof health->last_error, "%s", cause);
    if (++health->errors_in_a_row <= ERRORS_TOLERATED || health_is_backing_off(health, now_ms))
        return;
    health->retry_at_ms = now_ms + backoff_next_ms(&health->backoff, backoff_range);
    log_printf("backing off from the team cache: %s", cause);
}

bool health_is_backing_off(const struct health *health, uint64_t now_ms)
{
    return now_ms < health->retry_at_ms;
}
