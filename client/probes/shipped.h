/* The probe shaders in shaders/probes, which the build turns into a table. */
#pragma once

#include "proto/base/slice.h"

struct shipped_probe {
    const char *file_name; /* the extension's name, and the stage's suffix */
    struct slice source;
};

extern const struct shipped_probe shipped_probes[];
extern const size_t shipped_probe_count;
