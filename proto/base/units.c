#include "proto/base/units.h"

#include "proto/base/mem.h"

#include <ctype.h>
#include <inttypes.h>

struct unit {
    const char *name;
    double scale;
};

static const struct unit size_units[] = {
    {"", 1},        {"B", 1},        {"K", 0x1p10},   {"Ki", 0x1p10},  {"KiB", 0x1p10},
    {"KB", 1e3},    {"M", 0x1p20},   {"Mi", 0x1p20},  {"MiB", 0x1p20}, {"MB", 1e6},
    {"G", 0x1p30},  {"Gi", 0x1p30},  {"GiB", 0x1p30}, {"GB", 1e9},     {"T", 0x1p40},
    {"Ti", 0x1p40}, {"TiB", 0x1p40}, {"TB", 1e12},
};

static const struct unit duration_units[] = {
    {"", 1e3}, {"ms", 1}, {"s", 1e3}, {"seconds", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 36e5},
};

/* This avoids strtod(), which would follow the locale of any program that links libshaderd. */
static const char *parse_decimal(const char *text, double *number)
{
    for (*number = 0; isdigit((unsigned char)*text); text++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.') {
        double place = 1;
        for (text++; isdigit((unsigned char)*text); text++) {
            place /= 10;
            *number += place * (*text - '0');
        }
    }
    return text;
}

static bool parse(const char *text, const struct unit *units, size_t count, uint64_t *value)
{
    double number = 0;
    const char *name = parse_decimal(text, &number);
    while (*name == ' ')
        name++;
    for (size_t i = 0; i < count; i++) {
        const double rounded = number * units[i].scale + 0.5;
        if (text_equal_any_case(name, units[i].name) && rounded >= 1 && rounded < 0x1p53) {
            *value = (uint64_t)rounded;
            return true;
        }
    }
    return false;
}

bool units_parse_size(const char *text, uint64_t *bytes)
{
    return parse(text, size_units, COUNT_OF(size_units), bytes);
}

bool units_parse_duration(const char *text, uint64_t *milliseconds)
{
    return parse(text, duration_units, COUNT_OF(duration_units), milliseconds);
}

const char *units_size(struct arena *arena, uint64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(names); unit++)
        amount /= 1024;
    return arena_printf(arena, "%.*g %s", amount < 1000 ? 3 : 4, amount, names[unit]);
}

const char *units_duration(struct arena *arena, uint64_t milliseconds)
{
    const uint64_t seconds = milliseconds / 1000;
    if (seconds < 1000)
        return arena_printf(arena, "%.*g s", seconds < 1 ? 2 : 3, (double)milliseconds / 1000);
    return arena_printf(arena, "%" PRIu64 " h %" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
}
