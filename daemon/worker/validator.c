/* shaderd-validator: the worker that judges modules with SPIRV-Tools. */
#include "daemon/worker/serve.h"
#include "proto/base/mem.h"
#include "proto/glslc_options.h"
#include "proto/spirv.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

/* Each Vulkan target, in order, with the newest SPIR-V that it takes. */
static const struct {
    enum target_env target;
    uint32_t spirv_version;
    spv_target_env env;
} vulkan_envs[] = {
    {TARGET_VULKAN_1_0, 0x10000, SPV_ENV_VULKAN_1_0},
    {TARGET_VULKAN_1_1, 0x10300, SPV_ENV_VULKAN_1_1},
    {TARGET_VULKAN_1_1, 0x10400, SPV_ENV_VULKAN_1_1_SPIRV_1_4},
    {TARGET_VULKAN_1_2, 0x10500, SPV_ENV_VULKAN_1_2},
    {TARGET_VULKAN_1_3, 0x10600, SPV_ENV_VULKAN_1_3},
};

/* The requested target, or the first one above it that takes the module's version. */
static bool choose_env(enum target_env target, uint32_t version, spv_target_env *env)
{
    if (target == TARGET_OPENGL) {
        *env = version > 0x10000 ? SPV_ENV_UNIVERSAL_1_6 : SPV_ENV_OPENGL_4_5;
        return version <= 0x10600;
    }
    if (target == TARGET_VULKAN_1_4 && spvParseTargetEnv("vulkan1.4", env))
        return true;
    for (size_t i = 0; i < COUNT_OF(vulkan_envs); i++) {
        *env = vulkan_envs[i].env;
        if (vulkan_envs[i].target >= MIN_OF(target, TARGET_VULKAN_1_3) &&
            vulkan_envs[i].spirv_version >= version)
            return true;
    }
    return false;
}

/* Whether the parser met a number that its grammar does not have. */
static bool names_something_unknown(const char *message)
{
    return text_after(message, "Invalid opcode") != NULL ||
           text_after(message, "Invalid extended instruction") != NULL ||
           (text_after(message, "Invalid ") != NULL && strstr(message, " operand: ") != NULL);
}

static struct result validate(struct arena *arena, spv_target_env env, struct slice module)
{
    /* The copy aligns the words. */
    spv_const_binary_t binary = {(const void *)arena_copy(arena, module).data,
                                 module.size / sizeof(uint32_t)};
    spv_context context = mem_check(spvContextCreate(env));
    spv_validator_options options = mem_check(spvValidatorOptionsCreate());
    /* These depend on features of the device, which no flag of the compiler states. */
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);

    spv_diagnostic diagnostic = NULL;
    const spv_result_t status = spvValidateWithOptions(context, options, &binary, &diagnostic);
    const struct slice message =
        slice_trim(slice_of(diagnostic != NULL ? diagnostic->error : "no reason was given"));
    struct result verdict = {0};
    result_succeed(&verdict, PRODUCT_NONE, SLICE(""));
    if (status != SPV_SUCCESS && names_something_unknown(message.data))
        verdict.cause = arena_printf(arena, "the module is newer than the validator: %.*s",
                                     SLICE_FORMAT(message));
    else if (status != SPV_SUCCESS)
        result_fail(&verdict, OUTCOME_INVALID,
                    arena_printf(arena, "invalid SPIR-V for %s: %.*s", spvTargetEnvDescription(env),
                                 SLICE_FORMAT(message)));

    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return verdict;
}

static struct result answer(struct arena *arena, struct frame frame)
{
    struct wire_reader reader = {.rest = frame.payload};
    const struct strings flags = wire_get_strings(&reader, arena);
    const struct slice module = wire_get_bytes(&reader);
    if (frame.type != MESSAGE_VALIDATE || !wire_finished(&reader))
        return (struct result){.outcome = OUTCOME_FAULT, .cause = "the request is malformed"};

    struct options options = {0};
    spv_target_env env = SPV_ENV_UNIVERSAL_1_0;
    if (options_from_flags(&options, arena, &flags) &&
        choose_env((enum target_env)options_value(&options, OPTION_TARGET_ENV),
                   spirv_version(module), &env))
        return validate(arena, env, module);

    struct result verdict = {.cause = "the module's target is newer than the validator"};
    result_succeed(&verdict, PRODUCT_NONE, SLICE(""));
    return verdict;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    return serve_loop(answer);
}
