/* How the system schedules this process. */
#pragma once

#include <stdbool.h>

/* Returns whether this process runs only while no other process wants the CPU. */
bool scheduling_is_idle(void);

/* Gives this process the usual priority and all the CPUs, as far as it is allowed to have them. */
void scheduling_reset(void);

/* Lets a process that wakes take the CPU from this one, if the system can arrange that. */
void scheduling_yield_to_short_work(void);
