#include "daemon/worker/reflector/entry_points.h"

enum { DIMENSION_COUNT = 3 };

#define SIZES "workgroup_size"
#define SIZE_IDS "workgroup_size_ids"

static bool has_workgroups(uint32_t execution_model)
{
    return execution_model == SpvExecutionModelGLCompute ||
           execution_model == SpvExecutionModelKernel ||
           execution_model == SpvExecutionModelTaskNV ||
           execution_model == SpvExecutionModelMeshNV ||
           execution_model == SpvExecutionModelTaskEXT ||
           execution_model == SpvExecutionModelMeshEXT;
}

/* Returns the id of one component of the WorkgroupSize constant, or 0 if that id is not known. */
static uint32_t builtin_component(const struct declarations *declarations, size_t dimension)
{
    if (declarations->workgroup_size_builtins.count > 1)
        return 0;
    const struct declaration *vector =
        declarations_get(declarations, declarations->workgroup_size_builtins.items[0]);
    switch (vector->instruction.opcode) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return declaration_operand(vector, 2 + dimension);
    case OP_CONSTANT_COMPOSITE_REPLICATE:
    case OP_SPEC_CONSTANT_COMPOSITE_REPLICATE:
        return declaration_operand(vector, 2);
    default:
        return 0;
    }
}

/* A constant that is decorated as WorkgroupSize takes precedence over the execution mode. */
static void put_workgroup_size(json_t *row, const struct declarations *declarations,
                               struct spirv_instruction mode)
{
    const bool has_builtin = declarations->workgroup_size_builtins.count > 0;
    if (!has_builtin && mode.opcode == SpvOpNop)
        return;
    const bool is_literal =
        !has_builtin && spirv_word(mode.operands, 1) == SpvExecutionModeLocalSize;
    json_t *sizes = json_put_array(row, SIZES);
    json_t *ids = json_put_array(row, SIZE_IDS);
    for (size_t i = 0; i < DIMENSION_COUNT; i++) {
        const uint32_t operand =
            has_builtin ? builtin_component(declarations, i) : spirv_word(mode.operands, 2 + i);
        const struct declaration *constant =
            declarations_get(declarations, is_literal ? 0 : operand);
        uint64_t size = operand;
        const bool is_known = is_literal || declaration_value(constant, &size);
        json_array_append_new(sizes, is_known ? json_integer((json_int_t)size) : json_null());
        json_array_append_new(ids, constant->has_spec_id ? json_integer(constant->spec_id)
                                                         : json_null());
    }
}

static void put_entry_point(json_t *list, const struct declarations *declarations,
                            struct slice operands)
{
    const uint32_t execution_model = spirv_word(operands, 0);
    const struct declaration *function = declarations_get(declarations, spirv_word(operands, 1));
    json_t *row = json_push_object(list);
    json_put_bytes(row, "name", spirv_string(operands, 2));
    json_put_count(row, "execution_model", execution_model);
    json_put_text(row, SIZES, NULL);
    json_put_text(row, SIZE_IDS, NULL);
    if (has_workgroups(execution_model))
        put_workgroup_size(row, declarations, function->workgroup_mode);
}

static bool have_same_workgroup(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, SIZES), json_object_get(b, SIZES)) &&
           json_equal(json_object_get(a, SIZE_IDS), json_object_get(b, SIZE_IDS));
}

/*
 * If all entry points that have a workgroup size agree on it, returns the row of one of them.
 * Otherwise returns null.
 */
static const json_t *find_shared_workgroup(const json_t *list)
{
    const json_t *shared = NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *row = json_array_get(list, i);
        if (json_array_size(json_object_get(row, SIZES)) == 0)
            continue;
        if (shared != NULL && !have_same_workgroup(shared, row))
            return NULL;
        shared = row;
    }
    return shared;
}

void entry_points_report(json_t *report, const struct declarations *declarations)
{
    json_t *list = json_array();
    struct slice rest = spirv_body(declarations->module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if (at.opcode == SpvOpEntryPoint)
            put_entry_point(list, declarations, at.operands);
    }
    const json_t *shared = find_shared_workgroup(list);
    json_object_set(report, SIZES, shared != NULL ? json_object_get(shared, SIZES) : json_null());
    json_object_set(report, SIZE_IDS,
                    shared != NULL ? json_object_get(shared, SIZE_IDS) : json_null());
    json_object_set_new(report, "stages", list);
}
