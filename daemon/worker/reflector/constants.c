#include "daemon/worker/reflector/constants.h"

#include "proto/base/mem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/*
 * Values of `variety`, which is the third operand of the type: the signedness in OpTypeInt, and the
 * encoding in OpTypeFloat. An IEEE float and a bool have no such operand.
 */
enum {
    NO_OPERAND = -1,
    UNSIGNED = 0,
    SIGNED = 1,
    ENCODING_BFLOAT16 = 0,
    ENCODING_E4M3 = 4214,
    ENCODING_E5M2 = 4215,
};

enum { BOOL_BITS = 32 }; /* a VkBool32 */

static const struct scalar_type {
    const char *name; /* as GLSL spells it */
    SpvOp opcode;
    uint32_t bits;
    int64_t variety;
    uint32_t fraction_bits; /* 0 unless the type is a float */
} scalar_types[] = {
    {"bool", SpvOpTypeBool, BOOL_BITS, NO_OPERAND, 0},
    {"int8_t", SpvOpTypeInt, 8, SIGNED, 0},
    {"uint8_t", SpvOpTypeInt, 8, UNSIGNED, 0},
    {"int16_t", SpvOpTypeInt, 16, SIGNED, 0},
    {"uint16_t", SpvOpTypeInt, 16, UNSIGNED, 0},
    {"int", SpvOpTypeInt, 32, SIGNED, 0},
    {"uint", SpvOpTypeInt, 32, UNSIGNED, 0},
    {"int64_t", SpvOpTypeInt, 64, SIGNED, 0},
    {"uint64_t", SpvOpTypeInt, 64, UNSIGNED, 0},
    {"floate4m3_t", SpvOpTypeFloat, 8, ENCODING_E4M3, 3},
    {"floate5m2_t", SpvOpTypeFloat, 8, ENCODING_E5M2, 2},
    {"bfloat16_t", SpvOpTypeFloat, 16, ENCODING_BFLOAT16, 7},
    {"float16_t", SpvOpTypeFloat, 16, NO_OPERAND, 10},
    {"float", SpvOpTypeFloat, 32, NO_OPERAND, 23},
    {"double", SpvOpTypeFloat, 64, NO_OPERAND, 52},
};

static uint64_t low_bits(uint64_t value, uint32_t count)
{
    return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static uint32_t bits_of_type(const struct declaration *type)
{
    const uint32_t opcode = type->instruction.opcode;
    if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat)
        return declaration_operand(type, 1);
    return opcode == SpvOpTypeBool ? BOOL_BITS : 0;
}

static const struct scalar_type *find_scalar_type(const struct declaration *type)
{
    const int64_t variety = spirv_word_count(type->instruction.operands) > 2
                                ? (int64_t)declaration_operand(type, 2)
                                : NO_OPERAND;
    for (size_t i = 0; i < COUNT_OF(scalar_types); i++) {
        const struct scalar_type *scalar = &scalar_types[i];
        if ((uint32_t)scalar->opcode == type->instruction.opcode &&
            scalar->bits == bits_of_type(type) && scalar->variety == variety)
            return scalar;
    }
    return NULL;
}

/*
 * Returns a float as JSON, or JSON's null for an infinity or a NaN, which JSON cannot express. E4M3
 * has no infinity, and is NaN only if all its exponent and fraction bits are set.
 */
static json_t *float_value(const struct scalar_type *type, uint64_t bits)
{
    const uint32_t exponent_bits = type->bits - 1 - type->fraction_bits;
    const uint64_t fraction = low_bits(bits, type->fraction_bits);
    const int exponent = (int)low_bits(bits >> type->fraction_bits, exponent_bits);
    const int top_exponent = (int)low_bits(UINT64_MAX, exponent_bits);
    if (exponent == top_exponent &&
        (type->variety != ENCODING_E4M3 || fraction == low_bits(UINT64_MAX, type->fraction_bits)))
        return json_null();
    const uint64_t significand = fraction | (uint64_t)(exponent != 0) << type->fraction_bits;
    const double magnitude = ldexp((double)significand, MAX_OF(exponent, 1) - top_exponent / 2 -
                                                            (int)type->fraction_bits);
    return json_real(bits >> (type->bits - 1) != 0 ? -magnitude : magnitude);
}

/*
 * Returns an integer as JSON. Jansson's integers are signed, so an unsigned value above INT64_MAX
 * becomes JSON's null.
 */
static json_t *integer_value(const struct scalar_type *type, uint64_t bits)
{
    if (type->variety == SIGNED && bits >> (type->bits - 1) != 0)
        return json_integer(-(json_int_t)low_bits(~bits, type->bits) - 1);
    return bits <= INT64_MAX ? json_integer((json_int_t)bits) : json_null();
}

static json_t *value_of(const struct scalar_type *type, uint64_t bits)
{
    if (type->opcode == SpvOpTypeBool)
        return json_boolean(bits != 0);
    return type->opcode == SpvOpTypeFloat ? float_value(type, bits) : integer_value(type, bits);
}

static json_t *describe(const struct declarations *declarations, const struct declaration *constant)
{
    const struct declaration *type =
        declarations_get(declarations, declaration_operand(constant, 0));
    const struct scalar_type *scalar = find_scalar_type(type);
    const uint32_t width = bits_of_type(type);
    const bool has_size = width > 0 && width <= 64 && width % 8 == 0;
    uint64_t bits = 0;
    const bool has_default = has_size && declaration_value(constant, &bits);
    bits = low_bits(bits, width);
    char hex[sizeof "0x0123456789abcdef"];
    snprintf(hex, sizeof hex, "0x%" PRIx64, bits);

    json_t *row = json_object();
    json_put_count(row, "id", constant->spec_id);
    json_put_bytes(row, "name", constant->name);
    json_put_text(row, "type", scalar != NULL ? scalar->name : NULL);
    json_object_set_new(row, "default",
                        has_default && scalar != NULL ? value_of(scalar, bits) : json_null());
    json_object_set_new(row, "size", has_size ? json_integer(width / 8) : json_null());
    json_put_text(row, "default_bits", has_default ? hex : NULL);
    return row;
}

/*
 * Merges another constant with the same specialization id into `row`. The row keeps the first name
 * that is not empty, and a field on which the two differ becomes null. Several constants may have
 * one id, as when local_size_x_id names a declared constant, but a pipeline may set each id only
 * once.
 */
static void merge(json_t *row, const json_t *other)
{
    static const char *const keys[] = {"type", "default", "size", "default_bits"};
    if (json_get_text(row, "name")[0] == '\0')
        json_put_text(row, "name", json_get_text(other, "name"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_equal(json_object_get(row, keys[i]), json_object_get(other, keys[i])))
            json_object_set_new(row, keys[i], json_null());
    }
}

void constants_report(json_t *report, const struct declarations *declarations)
{
    json_t *list = json_put_array(report, "specialization_constants");
    struct table rows = {0}; /* maps a specialization id to its row in `list` */
    for (size_t i = 0; i < declarations->in_order.count; i++) {
        const struct declaration *constant = declarations->in_order.items[i];
        if (!constant->has_spec_id)
            continue;
        json_t *row = describe(declarations, constant);
        json_t *earlier = table_get(&rows, SLICE_OVER(constant->spec_id));
        if (earlier != NULL) {
            merge(earlier, row);
        } else {
            json_array_append(list, row);
            table_put(&rows, SLICE_OVER(constant->spec_id), row);
        }
        json_decref(row);
    }
    table_close(&rows);
}
