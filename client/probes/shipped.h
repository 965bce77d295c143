/* The probe shaders in shaders/probes, which are compiled into the client as a table of sources. */
#pragma once

#include "proto/base/slice.h"

struct shipped_probe {
    const char *file_name; /* the GLSL extension's name, plus a suffix such as ".comp" */
    struct slice source;
};

extern const struct shipped_probe shipped_probes[];
extern const size_t shipped_probe_count;
