/*
 * Limits the time that deduplication can waste when it finds nothing to share. The time taken to
 * examine a request is charged to a budget. Each shared result refunds the compile time that it
 * saved, and every compile refunds 1% of its own time. If all requests differ, the overhead is
 * therefore about 1% at most. A few requests are still examined, so the daemon notices when sharing
 * starts to save time again.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The time budget for examining one toolchain's requests. When zero-filled, nothing is spent. */
struct budget {
    uint64_t spent_us;
};

bool budget_is_left(const struct budget *budget);
void budget_spend(struct budget *budget, uint64_t microseconds);
void budget_note_saving(struct budget *budget, uint64_t microseconds);
void budget_note_compile(struct budget *budget, uint64_t microseconds);
