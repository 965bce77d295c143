/*
 * The includer gives libshaderc each included file from the request, and records which includes
 * were followed (see proto/include_trace.h). It opens no file.
 */
#pragma once

#include "daemon/worker/shaderc_api.h"
#include "proto/base/table.h"
#include "proto/result.h"

struct includer {
    struct walk walk;
    struct table includes; /* maps an including file and a name to a struct include */
    struct buf key;        /* reused to build each key of `includes` */
    /* Maps a struct include_step to its visit's index, so that repeating a step adds no visit. */
    struct table visit_by_step;
    /* The chain of includes that is being read, as the index of the visit at each depth. */
    uint32_t open[LIMIT_INCLUDE_DEPTH + 1];
    bool has_stopped; /* all further includes are refused, and `stop` says why */
    struct result stop;
};

void includer_init(struct includer *includer, struct arena *arena, const struct request *request);
void includer_close(struct includer *includer);

void includer_attach(struct includer *includer, const struct shaderc_api *api,
                     shaderc_compile_options_t options);
