/* An index, by id, of the types, constants and global variables that a module declares. */
#pragma once

#include "proto/base/table.h"
#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

/* These numbers are newer than the oldest SPIRV-Headers that shaderd builds with. */
enum {
    OP_TYPE_UNTYPED_POINTER = 4417,
    OP_UNTYPED_VARIABLE = 4418,
    OP_CONSTANT_COMPOSITE_REPLICATE = 4461,
    OP_SPEC_CONSTANT_COMPOSITE_REPLICATE = 4462,
};

/* What a module says about one id. */
struct declaration {
    uint32_t id;
    /* The instruction that defines the id, or OpNop if the index omits that kind of instruction. */
    struct spirv_instruction instruction;
    struct slice name;
    bool has_spec_id;
    uint32_t spec_id;
    bool is_in_interface;                    /* some entry point lists this variable */
    struct spirv_instruction workgroup_mode; /* an entry point's LocalSize or LocalSizeId */
};

struct declarations {
    struct slice module; /* the module up to its first function */
    struct arena arena;
    struct table by_id;
    VEC(const struct declaration *) in_order; /* the declarations that have an instruction */
    VEC(uint32_t) workgroup_size_builtins;    /* the constants decorated as WorkgroupSize */
};

/* Borrows the module, which must be well formed but need not be valid. */
void declarations_init(struct declarations *declarations, struct slice module);
void declarations_close(struct declarations *declarations);

/*
 * Returns the declaration of `id`, which is zero-filled if the module says nothing about that id.
 */
const struct declaration *declarations_get(const struct declarations *declarations, uint32_t id);

/* Returns the word at `index` of the instruction's operands, or 0 past their end. */
uint32_t declaration_operand(const struct declaration *declaration, size_t index);

/*
 * Reads the value of a scalar constant, or the default of a specialization constant. Returns false
 * for any other declaration.
 */
bool declaration_value(const struct declaration *declaration, uint64_t *value);

/*
 * Returns whether the declaration is a global variable that an entry point may use. Since SPIR-V
 * 1.4, each entry point lists all the variables that it uses. In older modules, every variable
 * counts.
 */
bool declarations_is_used_variable(const struct declarations *declarations,
                                   const struct declaration *declaration);

/* Returns the id of the type that a variable holds, or 0 if the module does not give one. */
uint32_t declarations_data_type(const struct declarations *declarations,
                                const struct declaration *variable);
