/* Turns a request's options into libshaderc's, as glslc does. */
#pragma once

#include "daemon/worker/shaderc_api.h"
#include "proto/glslc_options.h"
#include "proto/request.h"

/*
 * Applies `options` to `target`. Returns the first option that this version of the library does not
 * support, or null.
 */
const struct option *configure_options(const struct shaderc_api *api,
                                       shaderc_compile_options_t target,
                                       const struct options *options);

void configure_defines(const struct shaderc_api *api, shaderc_compile_options_t target,
                       const struct strings *defines);

/*
 * Returns the shader kind to compile as. A stage from -fshader-stage always applies. A stage from
 * the file's suffix is only a default, which #pragma shader_stage overrides.
 */
shaderc_shader_kind configure_kind(const struct options *options, const char *suffix);
