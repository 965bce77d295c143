/* Describes a module's entry points and their workgroup sizes. */
#pragma once

#include "daemon/worker/reflector/declarations.h"
#include "proto/program/json.h"

/*
 * Adds "stages", with a row for each entry point. Also adds "workgroup_size" and
 * "workgroup_size_ids" for the whole module, which are null unless all the entry points that have a
 * workgroup agree.
 */
void entry_points_report(json_t *report, const struct declarations *declarations);
