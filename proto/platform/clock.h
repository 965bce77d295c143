/* Time. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Microseconds on a clock that never steps, and that all processes of one machine share. */
uint64_t clock_now_us(void);

/* The CPU time that this process has used, in microseconds. */
uint64_t clock_cpu_us(void);

/* Milliseconds since 1970. */
uint64_t clock_wall_ms(void);

/* The date and time of day now, in UTC. */
struct tm clock_calendar(void);

void clock_sleep_ms(uint64_t milliseconds);
