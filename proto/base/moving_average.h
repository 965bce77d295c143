/* An exponential moving average, which follows recent samples and gradually forgets older ones. */
#pragma once

#include <stdint.h>

/* Returns the new average, in which `latest` has a weight of 1 / `parts`. */
static inline double moving_average(double average, double latest, unsigned parts)
{
    return average + (latest - average) / parts;
}

/* As moving_average(), for durations in whole microseconds. */
static inline uint64_t moving_average_us(uint64_t average_us, uint64_t latest_us, unsigned parts)
{
    return (uint64_t)moving_average((double)average_us, (double)latest_us, parts);
}
