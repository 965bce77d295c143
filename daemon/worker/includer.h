/*
 * The includer answers the compiler's includes from the request, and records the trace. It opens no
 * file.
 */
#pragma once

#include "daemon/worker/shaderc_api.h"
#include "proto/base/table.h"
#include "proto/result.h"

struct includer {
    struct walk walk;
    struct table includes;                  /* of struct include, by including file and name */
    struct buf key;                         /* the last key that was made for `includes` */
    struct table visit_by_step;             /* of uint32_t: a header may be included many times */
    uint32_t open[LIMIT_INCLUDE_DEPTH + 1]; /* the visit at each depth */
    bool has_stopped;                       /* no more files are given out, and `stop` says why */
    struct result stop;
};

void includer_init(struct includer *includer, struct arena *arena, const struct request *request);
void includer_close(struct includer *includer);

void includer_attach(struct includer *includer, const struct shaderc_api *api,
                     shaderc_compile_options_t options);
