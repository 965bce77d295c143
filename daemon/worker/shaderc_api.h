/*
 * libshaderc as a table of functions, so that the same code can use a linked or a loaded library.
 */
#pragma once

#include <shaderc/shaderc.h>

/* The functions that every version of libshaderc has. */
#define SHADERC_FUNCTIONS(X)                                       \
    X(assemble_into_spv)                                           \
    X(compile_into_preprocessed_text)                              \
    X(compile_into_spv)                                            \
    X(compile_into_spv_assembly)                                   \
    X(compile_options_add_macro_definition)                        \
    X(compile_options_initialize)                                  \
    X(compile_options_release)                                     \
    X(compile_options_set_auto_bind_uniforms)                      \
    X(compile_options_set_auto_combined_image_sampler)             \
    X(compile_options_set_auto_map_locations)                      \
    X(compile_options_set_binding_base)                            \
    X(compile_options_set_binding_base_for_stage)                  \
    X(compile_options_set_forced_version_profile)                  \
    X(compile_options_set_generate_debug_info)                     \
    X(compile_options_set_hlsl_16bit_types)                        \
    X(compile_options_set_hlsl_functionality1)                     \
    X(compile_options_set_hlsl_io_mapping)                         \
    X(compile_options_set_hlsl_offsets)                            \
    X(compile_options_set_hlsl_register_set_and_binding)           \
    X(compile_options_set_hlsl_register_set_and_binding_for_stage) \
    X(compile_options_set_include_callbacks)                       \
    X(compile_options_set_invert_y)                                \
    X(compile_options_set_limit)                                   \
    X(compile_options_set_nan_clamp)                               \
    X(compile_options_set_optimization_level)                      \
    X(compile_options_set_source_language)                         \
    X(compile_options_set_suppress_warnings)                       \
    X(compile_options_set_target_env)                              \
    X(compile_options_set_target_spirv)                            \
    X(compile_options_set_warnings_as_errors)                      \
    X(compiler_initialize)                                         \
    X(parse_version_profile)                                       \
    X(result_get_bytes)                                            \
    X(result_get_compilation_status)                               \
    X(result_get_error_message)                                    \
    X(result_get_length)                                           \
    X(result_get_num_errors)                                       \
    X(result_get_num_warnings)                                     \
    X(result_release)

typedef void shaderc_switch_fn(shaderc_compile_options_t options, bool value);
typedef void shaderc_number_fn(shaderc_compile_options_t options, uint32_t value);

/* The functions that newer versions added, with their types. They are null in an older library. */
#define SHADERC_NEWER_FUNCTIONS(X)                              \
    X(shaderc_number_fn, compile_options_set_max_id_bound)      \
    X(shaderc_switch_fn, compile_options_set_preserve_bindings) \
    X(shaderc_switch_fn, compile_options_set_vulkan_rules_relaxed)

struct shaderc_api {
#define MEMBER(name) __typeof__(shaderc_##name) *(name);
#define NEWER_MEMBER(type, name) type *(name);
    SHADERC_FUNCTIONS(MEMBER)
    SHADERC_NEWER_FUNCTIONS(NEWER_MEMBER)
#undef NEWER_MEMBER
#undef MEMBER
    shaderc_compiler_t compiler;
};
