#include "client/sets/outputs/strip.h"

#include "proto/base/table.h"
#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

enum { FIRST_VERSION_WITH_DECORATE_ID = 0x10200, FIRST_VERSION_WITH_DECORATE_STRING = 0x10400 };

/* What the instructions that remain depend on. */
struct needs {
    struct table operands; /* the ids that extended instructions take, which may be strings */
    bool non_semantic_sets;
    bool forward_references;
    bool decorate_id_extension;
    bool decorate_string_extension;
};

/* These decorations hold the semantics, type names and counter buffers of HLSL and Slang. */
static bool is_for_reflection(uint32_t decoration)
{
    return decoration == SpvDecorationUserSemantic || decoration == SpvDecorationUserTypeGOOGLE ||
           decoration == SpvDecorationCounterBuffer;
}

static bool is_always_removed(struct spirv_instruction at)
{
    switch (at.opcode) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
        return true;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        return is_for_reflection(spirv_word(at.operands, 1));
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        return is_for_reflection(spirv_word(at.operands, 2));
    default:
        return false;
    }
}

static void add_needs(struct needs *needs, struct spirv_instruction at, uint32_t version)
{
    enum { FIRST_ARGUMENT = 4 }; /* after the result type, result id, set and instruction number */
    switch (at.opcode) {
    case SpvOpExtInstImport:
        needs->non_semantic_sets |=
            slice_starts_with(spirv_string(at.operands, 1), SLICE("NonSemantic."));
        break;
    case SpvOpExtInst:
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS:
        needs->forward_references |= at.opcode != SpvOpExtInst;
        for (size_t i = FIRST_ARGUMENT; i < spirv_word_count(at.operands); i++) {
            const uint32_t id = spirv_word(at.operands, i);
            table_add(&needs->operands, SLICE_OVER(id));
        }
        break;
    case SpvOpDecorateId:
        needs->decorate_id_extension |= version < FIRST_VERSION_WITH_DECORATE_ID;
        break;
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        needs->decorate_string_extension |= version < FIRST_VERSION_WITH_DECORATE_STRING;
        break;
    default:
        break;
    }
}

static bool is_extension_needed(const struct needs *needs, struct slice name)
{
    if (slice_equal(name, SLICE("SPV_KHR_non_semantic_info")))
        return needs->non_semantic_sets;
    if (slice_equal(name, SLICE("SPV_KHR_relaxed_extended_instruction")))
        return needs->forward_references;
    if (slice_equal(name, SLICE("SPV_GOOGLE_hlsl_functionality1")))
        return needs->decorate_id_extension || needs->decorate_string_extension;
    if (slice_equal(name, SLICE("SPV_GOOGLE_decorate_string")))
        return needs->decorate_string_extension;
    return !slice_equal(name, SLICE("SPV_GOOGLE_user_type"));
}

static bool is_kept(const struct needs *needs, struct spirv_instruction at)
{
    const uint32_t id = spirv_word(at.operands, 0);
    if (at.opcode == SpvOpString)
        return table_get(&needs->operands, SLICE_OVER(id)) != NULL;
    if (at.opcode == SpvOpExtension)
        return is_extension_needed(needs, spirv_string(at.operands, 0));
    return !is_always_removed(at);
}

struct slice strip_module(struct arena *arena, struct slice module)
{
    module = spirv_without_debug_sets(arena, module);
    struct needs needs = {0};
    struct spirv_instruction at;
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &at);) {
        if (!is_always_removed(at))
            add_needs(&needs, at, spirv_version(module));
    }

    struct buf kept = {0};
    buf_append(&kept, spirv_header(module));
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &at);) {
        if (is_kept(&needs, at))
            buf_append(&kept, spirv_bytes(at));
    }
    table_close(&needs.operands);
    return arena_take(arena, &kept);
}
