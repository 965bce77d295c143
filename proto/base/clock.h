/* Time. */
#pragma once

#include <stdint.h>

/* Microseconds on a clock that never steps, and that all processes of one machine share. */
uint64_t clock_now_us(void);

/* Milliseconds since 1970. */
uint64_t clock_wall_ms(void);

void clock_sleep_ms(uint64_t milliseconds);
