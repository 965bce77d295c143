#include "daemon/worker/configure.h"

#include "proto/base/mem.h"
#include "proto/glslc_limits.h"
#include "proto/spirv.h"

#include <string.h>

enum { VULKAN_1_0 = 1 << 22, VULKAN_MINOR_SHIFT = 12, SPIRV_1_6 = 0x10600 };

_Static_assert(shaderc_limit_max_samples + 1 == RESOURCE_LIMITS_IN_EVERY_VERSION,
               "the names of the limits follow libshaderc's numbering");

#define KINDS(name)                                                        \
    {                                                                      \
        shaderc_glsl_##name##_shader, shaderc_glsl_default_##name##_shader \
    }

static const struct {
    shaderc_shader_kind forced;
    shaderc_shader_kind implied;
} kinds[STAGE_COUNT] = {
    [STAGE_NONE] = {shaderc_glsl_infer_from_source, shaderc_glsl_infer_from_source},
    [STAGE_VERTEX] = KINDS(vertex),
    [STAGE_FRAGMENT] = KINDS(fragment),
    [STAGE_TESS_CONTROL] = KINDS(tess_control),
    [STAGE_TESS_EVALUATION] = KINDS(tess_evaluation),
    [STAGE_GEOMETRY] = KINDS(geometry),
    [STAGE_COMPUTE] = KINDS(compute),
    [STAGE_RAY_GENERATION] = KINDS(raygen),
    [STAGE_ANY_HIT] = KINDS(anyhit),
    [STAGE_CLOSEST_HIT] = KINDS(closesthit),
    [STAGE_MISS] = KINDS(miss),
    [STAGE_INTERSECTION] = KINDS(intersection),
    [STAGE_CALLABLE] = KINDS(callable),
    [STAGE_TASK] = KINDS(task),
    [STAGE_MESH] = KINDS(mesh),
};

static const shaderc_optimization_level levels[] = {
    [OPTIMIZE_NONE] = shaderc_optimization_level_zero,
    [OPTIMIZE_SIZE] = shaderc_optimization_level_size,
    [OPTIMIZE_SPEED] = shaderc_optimization_level_performance,
};

static const shaderc_uniform_kind uniform_kinds[] = {
    [RESOURCE_IMAGE] = shaderc_uniform_kind_image,
    [RESOURCE_SAMPLER] = shaderc_uniform_kind_sampler,
    [RESOURCE_TEXTURE] = shaderc_uniform_kind_texture,
    [RESOURCE_BUFFER] = shaderc_uniform_kind_buffer,
    [RESOURCE_STORAGE_BUFFER] = shaderc_uniform_kind_storage_buffer,
    [RESOURCE_UAV] = shaderc_uniform_kind_unordered_access_view,
};

static void set_vulkan(const struct shaderc_api *api, shaderc_compile_options_t target,
                       enum target_env env)
{
    api->compile_options_set_target_env(target, shaderc_target_env_vulkan,
                                        VULKAN_1_0 | (uint32_t)env << VULKAN_MINOR_SHIFT);
}

/*
 * Returns whether the library knows Vulkan 1.4. An older library silently targets Vulkan 1.0
 * instead, which shows in the header of a trial module.
 */
static bool try_vulkan_1_4(const struct shaderc_api *api)
{
    const struct slice source = SLICE("#version 450\nvoid main() {}\n");
    shaderc_compile_options_t options = mem_check(api->compile_options_initialize());
    set_vulkan(api, options, TARGET_VULKAN_1_4);
    shaderc_compilation_result_t trial = mem_check(api->compile_into_spv(
        api->compiler, source.data, source.size, shaderc_compute_shader, "trial", "main", options));
    const bool is_known =
        api->result_get_compilation_status(trial) == shaderc_compilation_status_success &&
        spirv_version((struct slice){api->result_get_bytes(trial),
                                     api->result_get_length(trial)}) >= SPIRV_1_6;
    api->result_release(trial);
    api->compile_options_release(options);
    return is_known;
}

static bool set_target_env(const struct shaderc_api *api, shaderc_compile_options_t target,
                           enum target_env env)
{
    static bool knows_vulkan_1_4;
    if (env == TARGET_OPENGL)
        api->compile_options_set_target_env(target, shaderc_target_env_opengl,
                                            shaderc_env_version_opengl_4_5);
    else
        set_vulkan(api, target, env);
    if (env == TARGET_VULKAN_1_4 && !knows_vulkan_1_4)
        knows_vulkan_1_4 = try_vulkan_1_4(api);
    return env != TARGET_VULKAN_1_4 || knows_vulkan_1_4;
}

static bool set_standard(const struct shaderc_api *api, shaderc_compile_options_t target,
                         const char *standard)
{
    int version = 0;
    shaderc_profile profile = shaderc_profile_none;
    if (!api->parse_version_profile(standard, &version, &profile))
        return false;
    api->compile_options_set_forced_version_profile(target, version, profile);
    return true;
}

static bool set_limit(const struct shaderc_api *api, shaderc_compile_options_t target,
                      const struct option *option)
{
    /*
     * An older libshaderc silently ignores the newer limits. libshaderc gained
     * set_vulkan_rules_relaxed after those limits, so a library with that function supports them.
     */
    if (option->value >= RESOURCE_LIMITS_IN_EVERY_VERSION &&
        api->compile_options_set_vulkan_rules_relaxed == NULL)
        return false;
    api->compile_options_set_limit(target, (shaderc_limit)option->value, (int)option->number);
    return true;
}

static void set_binding_base(const struct shaderc_api *api, shaderc_compile_options_t target,
                             const struct option *option)
{
    const shaderc_uniform_kind kind = uniform_kinds[option->value];
    if (option->stage == STAGE_NONE)
        api->compile_options_set_binding_base(target, kind, (uint32_t)option->number);
    else
        api->compile_options_set_binding_base_for_stage(target, kinds[option->stage].forced, kind,
                                                        (uint32_t)option->number);
}

static void set_register(const struct shaderc_api *api, shaderc_compile_options_t target,
                         const struct option *option)
{
    const char *const *triple = option->words.items + option->words.count - 3;
    if (option->stage == STAGE_NONE)
        api->compile_options_set_hlsl_register_set_and_binding(target, triple[0], triple[1],
                                                               triple[2]);
    else
        api->compile_options_set_hlsl_register_set_and_binding_for_stage(
            target, kinds[option->stage].forced, triple[0], triple[1], triple[2]);
}

static bool turn_on(const struct shaderc_api *api, shaderc_compile_options_t target,
                    enum option_id id)
{
    shaderc_switch_fn *const switches[] = {
        [OPTION_AUTO_BIND_UNIFORMS] = api->compile_options_set_auto_bind_uniforms,
        [OPTION_AUTO_COMBINED_IMAGE_SAMPLER] = api->compile_options_set_auto_combined_image_sampler,
        [OPTION_AUTO_MAP_LOCATIONS] = api->compile_options_set_auto_map_locations,
        [OPTION_HLSL_IOMAP] = api->compile_options_set_hlsl_io_mapping,
        [OPTION_HLSL_OFFSETS] = api->compile_options_set_hlsl_offsets,
        [OPTION_HLSL_FUNCTIONALITY1] = api->compile_options_set_hlsl_functionality1,
        [OPTION_HLSL_16BIT_TYPES] = api->compile_options_set_hlsl_16bit_types,
        [OPTION_INVERT_Y] = api->compile_options_set_invert_y,
        [OPTION_NAN_CLAMP] = api->compile_options_set_nan_clamp,
        [OPTION_PRESERVE_BINDINGS] = api->compile_options_set_preserve_bindings,
    };
    if (id >= COUNT_OF(switches) || switches[id] == NULL)
        return false;
    switches[id](target, true);
    return true;
}

static bool apply(const struct shaderc_api *api, shaderc_compile_options_t target,
                  const struct option *option)
{
    switch (option->id) {
    case OPTION_TARGET_ENV:
        return set_target_env(api, target, (enum target_env)option->value);
    case OPTION_TARGET_SPV:
        api->compile_options_set_target_spirv(target, (shaderc_spirv_version)option->value);
        break;
    case OPTION_OPTIMIZE:
        api->compile_options_set_optimization_level(target, levels[option->value]);
        break;
    case OPTION_STAGE:
    case OPTION_ENTRY_POINT:
        break; /* these are passed to the compile call itself */
    case OPTION_LANGUAGE:
        api->compile_options_set_source_language(target, option->value == LANGUAGE_HLSL
                                                             ? shaderc_source_language_hlsl
                                                             : shaderc_source_language_glsl);
        break;
    case OPTION_MAX_ID_BOUND:
        if (api->compile_options_set_max_id_bound == NULL)
            return false;
        api->compile_options_set_max_id_bound(target, (uint32_t)option->number);
        break;
    case OPTION_DEBUG:
        api->compile_options_set_generate_debug_info(target);
        break;
    case OPTION_NO_WARNINGS:
        api->compile_options_set_suppress_warnings(target);
        break;
    case OPTION_WARNINGS_AS_ERRORS:
        api->compile_options_set_warnings_as_errors(target);
        break;
    case OPTION_STANDARD:
        return set_standard(api, target, option->text);
    case OPTION_LIMIT:
        return set_limit(api, target, option);
    case OPTION_BINDING_BASE:
        set_binding_base(api, target, option);
        break;
    case OPTION_REGISTER:
        set_register(api, target, option);
        break;
    default:
        return turn_on(api, target, option->id);
    }
    return true;
}

const struct option *configure_options(const struct shaderc_api *api,
                                       shaderc_compile_options_t target,
                                       const struct options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        if (!apply(api, target, &options->items[i]))
            return &options->items[i];
    }
    return NULL;
}

void configure_defines(const struct shaderc_api *api, shaderc_compile_options_t target,
                       const struct strings *defines)
{
    for (size_t i = 0; i < defines->count; i++) {
        const char *name = defines->items[i];
        const size_t name_size = strcspn(name, "=");
        const char *value = name + name_size + (name[name_size] == '=');
        api->compile_options_add_macro_definition(target, name, name_size, value, strlen(value));
    }
}

shaderc_shader_kind configure_kind(const struct options *options, const char *suffix)
{
    const struct option *forced = options_find(options, OPTION_STAGE);
    return forced != NULL ? kinds[forced->stage].forced
                          : kinds[stage_from_extension(suffix)].implied;
}
