/*
 * Describes a module's specialization constants. SPIRV-Cross is not used for them, because it reads
 * every 16-bit float as an IEEE half, and its C API cannot read a 64-bit integer.
 */
#pragma once

#include "daemon/worker/reflector/declarations.h"
#include "proto/program/json.h"

/* Adds "specialization_constants", with one row for each specialization id. */
void constants_report(json_t *report, const struct declarations *declarations);
