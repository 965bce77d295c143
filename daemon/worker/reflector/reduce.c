#include "daemon/worker/reflector/reduce.h"

#include "proto/base/mem.h"

#include <string.h>

enum { BOUND_WORD = 3, VERSION_1_0 = 0x10000, ADDRESS_BITS = 64 };

struct reducer {
    const struct declarations *declarations;
    struct buf out;
    struct table defined;   /* the ids that `out` defines so far */
    struct table constants; /* the ids in `defined` that are constants */
    uint32_t bound;         /* the next unused id */
};

/* Debian 12's SPIR-V headers lack this value. */
enum { SOURCE_LANGUAGE_SLANG = 11 };

/* Appends an instruction whose operands are the given words. */
#define PUT(reducer, opcode, ...) \
    spirv_put(&(reducer)->out, (opcode), SLICE_OVER(((const uint32_t[]){__VA_ARGS__})))

/* Marks the id as defined. Returns false if it was defined already. */
static bool define(struct reducer *reducer, uint32_t id)
{
    return table_add(&reducer->defined, SLICE_OVER(id));
}

static bool has_id(const struct table *ids, uint32_t id)
{
    return table_get(ids, SLICE_OVER(id)) != NULL;
}

static void need_type(struct reducer *reducer, uint32_t id)
{
    if (define(reducer, id))
        PUT(reducer, SpvOpTypeSampler, id);
}

static void put_integer_type(struct reducer *reducer, uint32_t id, uint32_t bits, bool is_signed)
{
    if ((bits == 8 || bits == 16 || bits == 32 || bits == 64) && define(reducer, id))
        PUT(reducer, SpvOpTypeInt, id, bits, is_signed);
}

/*
 * Copies a type's instruction. The `count` operands from index `first` on name the types that it is
 * made of. Each of those that is still undefined is first defined as a sampler.
 */
static void copy_type(struct reducer *reducer, struct spirv_instruction at, size_t first,
                      size_t count)
{
    for (size_t i = first; i < first + count; i++)
        need_type(reducer, spirv_word(at.operands, i));
    if (define(reducer, spirv_word(at.operands, 0)))
        buf_append(&reducer->out, spirv_bytes(at));
}

/*
 * Copies an array type. If the constant for its length was left out of the reduced module, the
 * length becomes an OpUndef, from which SPIRV-Cross computes no size.
 */
static void copy_array_type(struct reducer *reducer, struct spirv_instruction at)
{
    const uint32_t length = spirv_word(at.operands, 2);
    if (define(reducer, length))
        PUT(reducer, SpvOpUndef, spirv_word(at.operands, 1), length);
    copy_type(reducer, at, 1, 1);
}

static void copy_pointer_type(struct reducer *reducer, struct spirv_instruction at)
{
    if (spirv_word(at.operands, 1) == SpvStorageClassPhysicalStorageBuffer)
        put_integer_type(reducer, spirv_word(at.operands, 0), ADDRESS_BITS, false);
    else if (at.opcode == SpvOpTypePointer)
        copy_type(reducer, at, 2, 1);
}

/* A constant is kept only if its type is known, and its expression uses only kept constants. */
static void copy_constant(struct reducer *reducer, struct spirv_instruction at)
{
    const uint32_t id = spirv_word(at.operands, 1);
    bool is_known = has_id(&reducer->defined, spirv_word(at.operands, 0));
    for (size_t i = 3; at.opcode == SpvOpSpecConstantOp && i < spirv_word_count(at.operands); i++)
        is_known &= has_id(&reducer->constants, spirv_word(at.operands, i));
    if (is_known && define(reducer, id)) {
        table_add(&reducer->constants, SLICE_OVER(id));
        buf_append(&reducer->out, spirv_bytes(at));
    }
}

static void put_variable(struct reducer *reducer, const struct declaration *variable)
{
    const uint32_t data_type = declarations_data_type(reducer->declarations, variable);
    const uint32_t storage_class = declaration_operand(variable, 2);
    if (!declarations_is_used_variable(reducer->declarations, variable) || data_type == 0)
        return;
    uint32_t pointer = declaration_operand(variable, 0);
    if (variable->instruction.opcode == OP_UNTYPED_VARIABLE) {
        pointer = reducer->bound++;
        need_type(reducer, data_type);
        PUT(reducer, SpvOpTypePointer, pointer, storage_class, data_type);
    }
    PUT(reducer, SpvOpVariable, pointer, variable->id, storage_class);
}

static void reduce_if_type(struct reducer *reducer, struct spirv_instruction at)
{
    const uint32_t first = spirv_word(at.operands, 0);
    const uint32_t second = spirv_word(at.operands, 1);
    switch (at.opcode) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        put_integer_type(reducer, first, second,
                         at.opcode == SpvOpTypeInt && spirv_word(at.operands, 2) != 0);
        break;
    case SpvOpTypeBool:
    case SpvOpTypeSampler:
    case SpvOpTypeAccelerationStructureKHR:
        copy_type(reducer, at, 1, 0);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
    case SpvOpTypeRuntimeArray:
        copy_type(reducer, at, 1, 1);
        break;
    case SpvOpTypeStruct:
        copy_type(reducer, at, 1, MAX_OF(spirv_word_count(at.operands), 1) - 1);
        break;
    case SpvOpTypeArray:
        copy_array_type(reducer, at);
        break;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
    case OP_TYPE_UNTYPED_POINTER:
        copy_pointer_type(reducer, at);
        break;
    default:
        break;
    }
}

static void reduce_instruction(struct reducer *reducer, struct spirv_instruction at)
{
    const uint32_t first = spirv_word(at.operands, 0);
    const uint32_t second = spirv_word(at.operands, 1);
    switch (at.opcode) {
    case SpvOpEntryPoint:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        buf_append(&reducer->out, spirv_bytes(at));
        break;
    case SpvOpSource:
        /*
         * SPIRV-Cross names a buffer after its type, but after its variable if the source is HLSL.
         * The HLSL rule suits Slang too, so a Slang module is marked as HLSL.
         */
        PUT(reducer, SpvOpSource, first == SOURCE_LANGUAGE_SLANG ? SpvSourceLanguageHLSL : first,
            second);
        break;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantOp:
        copy_constant(reducer, at);
        break;
    case SpvOpVariable:
    case OP_UNTYPED_VARIABLE:
        put_variable(reducer, declarations_get(reducer->declarations, second));
        break;
    default:
        reduce_if_type(reducer, at);
        break;
    }
}

struct slice reduce_module(struct arena *arena, const struct declarations *declarations)
{
    struct reducer reducer = {.declarations = declarations,
                              .bound = spirv_word(declarations->module, BOUND_WORD)};
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, VERSION_1_0};
    buf_append(&reducer.out, SLICE_OVER(header));
    struct slice rest = spirv_body(declarations->module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);)
        reduce_instruction(&reducer, at);
    memcpy(reducer.out.data + BOUND_WORD * sizeof(uint32_t), &reducer.bound, sizeof reducer.bound);
    table_close(&reducer.defined);
    table_close(&reducer.constants);
    return arena_take(arena, &reducer.out);
}
