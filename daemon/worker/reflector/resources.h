/* Describes a module's descriptors and push constants, with SPIRV-Cross. */
#pragma once

#include "daemon/worker/reflector/declarations.h"
#include "proto/program/json.h"

/* Adds "descriptors" and "push_constants". Returns null, or why the module cannot be read. */
const char *resources_report(json_t *report, const struct declarations *declarations,
                             struct arena *arena);
