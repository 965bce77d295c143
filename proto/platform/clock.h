/* Reads the system's clocks, and sleeps. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Returns microseconds on a monotonic clock that all processes of one machine share. */
uint64_t clock_now_us(void);

/* Returns the CPU time that this process has used, in microseconds. */
uint64_t clock_cpu_us(void);

/* Returns milliseconds since 1970. */
uint64_t clock_wall_ms(void);

/* Returns the current date and time of day, in UTC. */
struct tm clock_calendar(void);

void clock_sleep_ms(uint64_t milliseconds);
