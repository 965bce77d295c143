#include "daemon/worker/reflector/declarations.h"

enum { FIRST_VERSION_WITH_FULL_INTERFACES = 0x10400 };

static struct declaration *find_or_add(struct declarations *declarations, uint32_t id)
{
    struct declaration *declaration = table_get(&declarations->by_id, SLICE_OVER(id));
    if (declaration == NULL) {
        declaration = ARENA_NEW(&declarations->arena, struct declaration, 1);
        declaration->id = id;
        table_put(&declarations->by_id, SLICE_OVER(id), declaration);
    }
    return declaration;
}

static void define(struct declarations *declarations, uint32_t id, struct spirv_instruction at)
{
    struct declaration *declaration = find_or_add(declarations, id);
    declaration->instruction = at;
    VEC_PUSH(&declarations->arena, &declarations->in_order, declaration);
}

static void add_decoration(struct declarations *declarations, struct slice operands)
{
    const uint32_t target = spirv_word(operands, 0);
    const uint32_t decoration = spirv_word(operands, 1);
    const uint32_t value = spirv_word(operands, 2);
    if (decoration == SpvDecorationSpecId) {
        struct declaration *constant = find_or_add(declarations, target);
        constant->has_spec_id = true;
        constant->spec_id = value;
    } else if (decoration == SpvDecorationBuiltIn && value == SpvBuiltInWorkgroupSize) {
        VEC_PUSH(&declarations->arena, &declarations->workgroup_size_builtins, target);
    }
}

/*
 * In OpEntryPoint, the variables follow the execution model, the function, and the name with its
 * NUL.
 */
static void add_interface(struct declarations *declarations, struct slice operands)
{
    const size_t first = 2 + spirv_string(operands, 2).size / sizeof(uint32_t) + 1;
    for (size_t i = first; i < spirv_word_count(operands); i++)
        find_or_add(declarations, spirv_word(operands, i))->is_in_interface = true;
}

static void add_instruction(struct declarations *declarations, struct spirv_instruction at)
{
    const uint32_t first = spirv_word(at.operands, 0);
    const uint32_t second = spirv_word(at.operands, 1);
    switch (at.opcode) {
    case SpvOpEntryPoint:
        add_interface(declarations, at.operands);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (second == SpvExecutionModeLocalSize || second == SpvExecutionModeLocalSizeId)
            find_or_add(declarations, first)->workgroup_mode = at;
        break;
    case SpvOpName:
        find_or_add(declarations, first)->name = spirv_string(at.operands, 1);
        break;
    case SpvOpDecorate:
        add_decoration(declarations, at.operands);
        break;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeSampler:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypePointer:
        define(declarations, first, at);
        break;
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case OP_CONSTANT_COMPOSITE_REPLICATE:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case OP_SPEC_CONSTANT_COMPOSITE_REPLICATE:
    case SpvOpVariable:
    case OP_UNTYPED_VARIABLE:
        define(declarations, second, at);
        break;
    default:
        break;
    }
}

void declarations_init(struct declarations *declarations, struct slice module)
{
    *declarations = (struct declarations){.module = module};
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if (at.opcode == SpvOpFunction) {
            declarations->module.size = (size_t)(spirv_bytes(at).data - module.data);
            return;
        }
        add_instruction(declarations, at);
    }
}

void declarations_close(struct declarations *declarations)
{
    table_close(&declarations->by_id);
    arena_close(&declarations->arena);
}

const struct declaration *declarations_get(const struct declarations *declarations, uint32_t id)
{
    static const struct declaration nothing = {0};
    const struct declaration *declaration = table_get(&declarations->by_id, SLICE_OVER(id));
    return declaration != NULL ? declaration : &nothing;
}

uint32_t declaration_operand(const struct declaration *declaration, size_t index)
{
    return spirv_word(declaration->instruction.operands, index);
}

bool declaration_value(const struct declaration *declaration, uint64_t *value)
{
    const uint32_t opcode = declaration->instruction.opcode;
    if (opcode == SpvOpSpecConstantTrue || opcode == SpvOpSpecConstantFalse)
        *value = opcode == SpvOpSpecConstantTrue;
    else if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant)
        *value = declaration_operand(declaration, 2) | (uint64_t)declaration_operand(declaration, 3)
                                                           << 32;
    else
        return false;
    return true;
}

bool declarations_is_used_variable(const struct declarations *declarations,
                                   const struct declaration *declaration)
{
    const uint32_t opcode = declaration->instruction.opcode;
    return (opcode == SpvOpVariable || opcode == OP_UNTYPED_VARIABLE) &&
           (declaration->is_in_interface ||
            spirv_version(declarations->module) < FIRST_VERSION_WITH_FULL_INTERFACES);
}

uint32_t declarations_data_type(const struct declarations *declarations,
                                const struct declaration *variable)
{
    if (variable->instruction.opcode == OP_UNTYPED_VARIABLE)
        return declaration_operand(variable, 3);
    return declaration_operand(declarations_get(declarations, declaration_operand(variable, 0)), 2);
}
