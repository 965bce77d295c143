/*
 * Describes a module's specialization constants. SPIRV-Cross is not asked, because it takes every
 * 16-bit float for an IEEE half, and its C API cannot read a 64-bit integer.
 */
#pragma once

#include "daemon/worker/reflector/declarations.h"
#include "proto/program/json.h"

/* Adds "specialization_constants", with one row for each specialization id. */
void constants_report(json_t *report, const struct declarations *declarations);
