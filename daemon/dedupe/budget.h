/*
 * Keeps deduplication out of the way where it does not pay. Examining a request spends time from a
 * budget. A shared result adds the time that it saved, and every compile adds a hundredth of its
 * own time. Requests that are all different therefore lose about one percent at most, and a few of
 * them are still examined, which shows when sharing has begun to pay again.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A zero-filled struct is a full budget. */
struct budget {
    uint64_t spent_us;
};

bool budget_is_left(const struct budget *budget);
void budget_spend(struct budget *budget, uint64_t microseconds);
void budget_note_saving(struct budget *budget, uint64_t microseconds);
void budget_note_compile(struct budget *budget, uint64_t microseconds);
