/* shaderd-validator: the worker that validates modules with SPIRV-Tools. */
#include "daemon/worker/serve.h"
#include "proto/base/mem.h"
#include "proto/glslc_options.h"
#include "proto/spirv.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

/* Each Vulkan target, in order, with the newest SPIR-V version that its environment accepts. */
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

/*
 * Chooses the requested target's environment, or the first later one that accepts the module's
 * SPIR-V version. Returns false if there is none.
 */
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

struct finding {
    bool is_valid;
    const char *message; /* the error, or a valid module's last warning, or empty */
};

static struct finding run_validator(struct arena *arena, spv_target_env env, struct slice module)
{
    /* The module is copied so that its words are aligned. */
    spv_const_binary_t binary = {(const void *)arena_copy(arena, module).data,
                                 spirv_word_count(module)};
    spv_context context = mem_check(spvContextCreate(env));
    spv_validator_options options = mem_check(spvValidatorOptionsCreate());
    /* Allow these three, because they depend on device features that no compiler option states. */
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);

    spv_diagnostic diagnostic = NULL;
    struct finding finding = {
        .is_valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS};
    if (diagnostic != NULL)
        finding.message = arena_copy(arena, slice_trim(slice_of(diagnostic->error))).data;
    else
        finding.message = finding.is_valid ? "" : "no reason was given";
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return finding;
}

/*
 * The validator stops at a source language that it does not know, such as Slang. The language has
 * no effect on validity, so it is replaced with Unknown, and the rest of the module is judged.
 */
static struct slice without_source_language(struct arena *arena, struct slice module)
{
    char *copy = mem_unconst(arena_copy(arena, module).data);
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at) && at.opcode != SpvOpFunction;) {
        if (at.opcode == SpvOpSource && at.operands.size > 0)
            memset(copy + (at.operands.data - module.data), 0, sizeof(uint32_t));
    }
    return (struct slice){copy, module.size};
}

/*
 * Returns whether the validator's message is about an instruction, operand or value that is missing
 * from the validator's SPIR-V grammar.
 */
static bool names_something_unknown(const char *message)
{
    return text_after(message, "Invalid opcode") != NULL ||
           text_after(message, "Invalid extended instruction") != NULL ||
           (text_after(message, "Invalid ") != NULL &&
            (strstr(message, " operand: ") != NULL ||
             strstr(message, "expected no more operands") != NULL));
}

/*
 * Returns whether the validator knows the extension. The C API has no list of extensions, so this
 * validates a small module that declares the extension, and looks for a warning.
 */
static bool knows_extension(struct arena *arena, struct spirv_instruction extension)
{
    static const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, 0x10600, 0, 1};
    static const uint32_t capabilities[] = {SpvCapabilityShader, SpvCapabilityLinkage};
    static const uint32_t models[] = {SpvAddressingModelLogical, SpvMemoryModelGLSL450};
    struct buf module = {0};
    buf_append(&module, SLICE_OVER(header));
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        spirv_put(&module, SpvOpCapability, SLICE_OVER(capabilities[i]));
    buf_append(&module, spirv_bytes(extension));
    spirv_put(&module, SpvOpMemoryModel, SLICE_OVER(models));
    const struct finding finding =
        run_validator(arena, SPV_ENV_UNIVERSAL_1_6, arena_take(arena, &module));
    return strstr(finding.message, "unrecognized extension") == NULL;
}

/*
 * Returns a message that shows that a rejected module is newer than the validator, or null if
 * nothing shows that. An extension can allow what was forbidden before, so no error is certain in a
 * module that uses an extension that the validator does not know.
 */
static const char *find_newer_part(struct arena *arena, struct slice module, const char *error)
{
    if (names_something_unknown(error))
        return error;
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at) && at.opcode != SpvOpMemoryModel;) {
        if (at.opcode == SpvOpExtension && !knows_extension(arena, at))
            return arena_printf(arena, "it uses the extension %.*s",
                                SLICE_FORMAT(spirv_string(at.operands, 0)));
    }
    return NULL;
}

static struct result validate(struct arena *arena, spv_target_env env, struct slice module)
{
    struct result verdict = {0};
    result_succeed(&verdict, PRODUCT_NONE, SLICE(""));
    module = without_source_language(arena, module);
    const struct finding whole = run_validator(arena, env, module);
    if (whole.is_valid)
        return verdict;

    /*
     * The debug instruction sets keep gaining operands and forms without a new name or version, and
     * no driver depends on them. Only an error in the rest of the module is therefore certain.
     */
    const struct slice code = spirv_without_debug_sets(arena, module);
    const struct finding rest = code.size < module.size ? run_validator(arena, env, code) : whole;
    const char *newer = rest.is_valid
                            ? arena_printf(arena, "in its debug information: %s", whole.message)
                            : find_newer_part(arena, module, rest.message);
    if (newer != NULL)
        verdict.cause = arena_printf(arena, "the module is newer than the validator: %s", newer);
    else
        result_fail(&verdict, OUTCOME_INVALID,
                    arena_printf(arena, "invalid SPIR-V for %s: %s", spvTargetEnvDescription(env),
                                 rest.message));
    return verdict;
}

static struct result answer(struct arena *arena, struct frame frame)
{
    struct wire_reader reader = {.rest = frame.payload};
    const struct strings flags = wire_get_strings(&reader, arena);
    const struct slice module = wire_get_bytes(&reader);
    if (frame.type != MESSAGE_VALIDATE || !wire_finished(&reader) || !spirv_is_well_formed(module))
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
