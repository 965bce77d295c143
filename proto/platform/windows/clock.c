#include "proto/platform/clock.h"

#include "proto/platform/windows/win32.h"

uint64_t clock_now_us(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(ticks.QuadPart / rate.QuadPart * 1000000 +
                      ticks.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart);
}

uint64_t clock_wall_ms(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return win32_time_ns((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) / 1000000;
}

uint64_t clock_cpu_us(void)
{
    return win32_cpu_us(GetCurrentProcess());
}

void clock_sleep_ms(uint64_t milliseconds)
{
    Sleep((DWORD)milliseconds);
}

struct tm clock_calendar(void)
{
    struct tm parts = {0};
    gmtime_s(&parts, &(time_t){time(NULL)});
    return parts;
}
