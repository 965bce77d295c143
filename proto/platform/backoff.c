#include "proto/platform/backoff.h"

#include "proto/base/mem.h"
#include "proto/platform/clock.h"

uint64_t backoff_next_ms(struct backoff *backoff, struct backoff_range range)
{
    backoff->delay_ms =
        backoff->delay_ms == 0 ? range.first_ms : MIN_OF(2 * backoff->delay_ms, range.longest_ms);
    return backoff->delay_ms;
}

void backoff_reset(struct backoff *backoff)
{
    backoff->delay_ms = 0;
}

bool backoff_is_at_longest(const struct backoff *backoff, struct backoff_range range)
{
    return backoff->delay_ms >= range.longest_ms;
}

bool backoff_sleep(struct backoff *backoff)
{
    if (backoff_is_at_longest(backoff, BACKOFF_FOR_RESOURCES))
        return false;
    clock_sleep_ms(backoff_next_ms(backoff, BACKOFF_FOR_RESOURCES));
    return true;
}
