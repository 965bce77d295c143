#include "proto/platform/clock.h"

static uint64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000U + (uint64_t)now.tv_nsec / 1000U;
}

uint64_t clock_now_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

uint64_t clock_cpu_us(void)
{
    return read_us(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t clock_wall_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000U;
}

struct tm clock_calendar(void)
{
    struct tm parts;
    return *gmtime_r(&(time_t){time(NULL)}, &parts);
}

void clock_sleep_ms(uint64_t milliseconds)
{
    const struct timespec span = {(time_t)(milliseconds / 1000U),
                                  (long)(milliseconds % 1000U) * 1000000L};
    nanosleep(&span, NULL);
}
