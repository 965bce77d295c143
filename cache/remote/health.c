#include "cache/remote/health.h"

#include "proto/base/mem.h"
#include "proto/platform/log.h"

#include <stdio.h>

enum { ERRORS_TOLERATED = 3, FIRST_BACKOFF_MS = 1000, LAST_BACKOFF_MS = 60000 };

void health_note_success(struct health *health)
{
    health->errors_in_a_row = 0;
    health->backoff_ms = 0;
    health->retry_at_ms = 0;
}

void health_note_error(struct health *health, const char *cause, uint64_t now_ms)
{
    health->errors++;
    snprintf(health->last_error, sizeof health->last_error, "%s", cause);
    if (++health->errors_in_a_row <= ERRORS_TOLERATED || health_is_backing_off(health, now_ms))
        return;
    health->backoff_ms = health->backoff_ms == 0 ? FIRST_BACKOFF_MS
                                                 : MIN_OF(health->backoff_ms * 2, LAST_BACKOFF_MS);
    health->retry_at_ms = now_ms + health->backoff_ms;
    log_printf("backing off from the team cache: %s", cause);
}

bool health_is_backing_off(const struct health *health, uint64_t now_ms)
{
    return now_ms < health->retry_at_ms;
}
