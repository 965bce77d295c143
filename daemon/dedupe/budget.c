#include "daemon/dedupe/budget.h"

#include "proto/base/mem.h"

enum {
    FULL_BUDGET_US = 500000,
    /*
     * The most that one request is charged. A longer time usually means that the daemon was
     * descheduled or stopped.
     */
    MAX_CHARGE_US = 10000,
    COMPILE_TIME_PER_ALLOWANCE = 100,
};

bool budget_is_left(const struct budget *budget)
{
    return budget->spent_us < FULL_BUDGET_US;
}

void budget_spend(struct budget *budget, uint64_t microseconds)
{
    budget->spent_us += MIN_OF(microseconds, (uint64_t)MAX_CHARGE_US);
}

void budget_note_saving(struct budget *budget, uint64_t microseconds)
{
    budget->spent_us -= MIN_OF(microseconds, budget->spent_us);
}

void budget_note_compile(struct budget *budget, uint64_t microseconds)
{
    budget_note_saving(budget, microseconds / COMPILE_TIME_PER_ALLOWANCE);
}
