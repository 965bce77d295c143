/* Turns a request's options into libshaderc's, as glslc does. */
#pragma once

#include "daemon/worker/shaderc_api.h"
#include "proto/glslc_options.h"
#include "proto/request.h"

/* Returns the option that this version of the library does not have, or null. */
const struct option *configure_options(const struct shaderc_api *api,
                                       shaderc_compile_options_t target,
                                       const struct options *options);

void configure_defines(const struct shaderc_api *api, shaderc_compile_options_t target,
                       const struct strings *defines);

/* A stage from -fshader-stage is forced. One from the suffix yields to #pragma shader_stage. */
shaderc_shader_kind configure_kind(const struct options *options, const char *suffix);
