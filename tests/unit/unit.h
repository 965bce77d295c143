/* cmocka, and what the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* cmocka 2 has this name, and warns of the older one. */
#ifndef assert_uint_in_range
#define assert_uint_in_range assert_in_range
#endif

#define TEST(name) static void name(void **state __attribute__((unused)))

/* $TEST_SEED, or 1. */
static inline uint64_t random_seed(void)
{
    const char *text = getenv("TEST_SEED");
    const uint64_t seed = text != NULL ? strtoull(text, NULL, 10) : 1;
    print_message("TEST_SEED=%ju\n", (uintmax_t)seed);
    return seed;
}

/* A seeded generator, so that a property test that fails does so again. Returns below `bound`. */
static inline size_t random_below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

/* The smallest complete module: an entry point, and its function. */
static const uint32_t tiny_module[] = {
    0x07230203, 0x00010000, 0, 5,          0, 0x00020011, 1, /* OpCapability */
    0x0003000e, 0,          1,                               /* OpMemoryModel */
    0x0005000f, 5,          3, 0x6e69616d, 0,                /* OpEntryPoint */
    0x00020013, 1,                                           /* OpTypeVoid */
    0x00030021, 2,          1,                               /* OpTypeFunction */
    0x00050036, 1,          3, 0,          2,                /* OpFunction */
    0x000200f8, 4,                                           /* OpLabel */
    0x000100fd,                                              /* OpReturn */
    0x00010038,                                              /* OpFunctionEnd */
};
