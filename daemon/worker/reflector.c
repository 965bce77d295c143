/*
 * shaderd-reflector: the worker that describes a module's interface, with SPIRV-Cross. It is a
 * program apart so that a hit never loads that library, and so that a bad module can crash only it.
 */
#include "daemon/worker/serve.h"
#include "proto/base/mem.h"
#include "proto/program/json.h"
#include "proto/spirv.h"

#include <spirv_cross_c.h>

enum { AXIS_COUNT = 3 };

struct resources {
    const spvc_reflected_resource *items;
    size_t count;
};

/* The types are VkDescriptorType's. `texel_type` is for an image whose dimension is Buffer. */
static const struct descriptor_kind {
    spvc_resource_type resource;
    const char *type;
    const char *texel_type;
} descriptor_kinds[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, "uniform_buffer", NULL},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, "storage_buffer", NULL},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, "combined_image_sampler", "uniform_texel_buffer"},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, "sampled_image", "uniform_texel_buffer"},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, "storage_image", "storage_texel_buffer"},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, "sampler", NULL},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, "input_attachment", NULL},
    {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, "acceleration_structure", NULL},
    {SPVC_RESOURCE_TYPE_ATOMIC_COUNTER, "atomic_counter", NULL},
};

static struct resources resources_of(spvc_resources all, spvc_resource_type type)
{
    struct resources found = {0};
    spvc_resources_get_resource_list_for_type(all, type, &found.items, &found.count);
    return found;
}

/* A specialization constant counts with its default. Anything that is no plain constant is 0. */
static uint32_t constant_value(struct slice module, uint32_t id)
{
    struct spirv_instruction instruction;
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &instruction);) {
        if ((instruction.opcode == SpvOpConstant || instruction.opcode == SpvOpSpecConstant) &&
            spirv_word(instruction.operands, 1) == id)
            return spirv_word(instruction.operands, 2);
    }
    return 0;
}

/* 0 for an array whose size is chosen at run time; null if it is computed from constants. */
static json_t *element_count(struct slice module, spvc_type type)
{
    uint64_t count = 1;
    for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(type); i++) {
        const SpvId size = spvc_type_get_array_dimension(type, i);
        const bool is_literal = spvc_type_array_dimension_is_literal(type, i);
        const uint32_t length = is_literal ? size : constant_value(module, size);
        if (!is_literal && length == 0)
            return json_null();
        count *= length;
    }
    return json_integer((json_int_t)count);
}

/* A resource without a name is called after its id, as spirv-cross --reflect calls it. */
static void put_name(json_t *row, const spvc_reflected_resource *resource)
{
    if (resource->name[0] != '\0')
        json_put_text(row, "name", resource->name);
    else
        json_object_set_new(row, "name", json_sprintf("_%u", resource->id));
}

static void put_descriptors(json_t *list, spvc_compiler compiler, spvc_resources all,
                            struct slice module)
{
    for (size_t i = 0; i < COUNT_OF(descriptor_kinds); i++) {
        const struct descriptor_kind *kind = &descriptor_kinds[i];
        const struct resources found = resources_of(all, kind->resource);
        for (size_t j = 0; j < found.count; j++) {
            const SpvId id = found.items[j].id;
            spvc_type type = spvc_compiler_get_type_handle(compiler, found.items[j].type_id);
            const bool is_texel =
                kind->texel_type != NULL && spvc_type_get_image_dimension(type) == SpvDimBuffer;
            json_t *row = json_push_object(list);
            json_put_count(row, "set",
                           spvc_compiler_get_decoration(compiler, id, SpvDecorationDescriptorSet));
            json_put_count(row, "binding",
                           spvc_compiler_get_decoration(compiler, id, SpvDecorationBinding));
            json_put_text(row, "type", is_texel ? kind->texel_type : kind->type);
            put_name(row, &found.items[j]);
            json_object_set_new(row, "count", element_count(module, type));
        }
    }
}

static void put_push_constants(json_t *list, spvc_compiler compiler, spvc_resources all)
{
    const struct resources found = resources_of(all, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    for (size_t i = 0; i < found.count; i++) {
        const spvc_type_id block_id = found.items[i].base_type_id;
        spvc_type block = spvc_compiler_get_type_handle(compiler, block_id);
        size_t size = 0;
        spvc_compiler_get_declared_struct_size(compiler, block, &size);
        json_t *row = json_push_object(list);
        put_name(row, &found.items[i]);
        json_put_count(row, "size", size);
        json_t *members = json_put_array(row, "members");
        for (unsigned j = 0; j < spvc_type_get_num_member_types(block); j++) {
            unsigned offset = 0;
            spvc_compiler_type_struct_member_offset(compiler, block, j, &offset);
            spvc_compiler_get_declared_struct_member_size(compiler, block, j, &size);
            json_t *member = json_push_object(members);
            json_put_text(member, "name", spvc_compiler_get_member_name(compiler, block_id, j));
            json_put_count(member, "offset", offset);
            json_put_count(member, "size", size);
        }
    }
}

static void put_typed_default(json_t *row, const char *type, json_t *value)
{
    json_put_text(row, "type", type);
    json_object_set_new(row, "default", value != NULL ? value : json_null());
}

/* The default is null where JSON has no such number, or SPIRV-Cross cannot give it. */
static void put_default(json_t *row, spvc_compiler compiler, spvc_constant constant)
{
    spvc_type type = spvc_compiler_get_type_handle(compiler, spvc_constant_get_type(constant));
    switch (spvc_type_get_basetype(type)) {
    case SPVC_BASETYPE_BOOLEAN:
        put_typed_default(row, "bool", json_boolean(spvc_constant_get_scalar_u32(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_INT8:
        put_typed_default(row, "int8_t", json_integer(spvc_constant_get_scalar_i8(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_UINT8:
        put_typed_default(row, "uint8_t",
                          json_integer(spvc_constant_get_scalar_u8(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_INT16:
        put_typed_default(row, "int16_t",
                          json_integer(spvc_constant_get_scalar_i16(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_UINT16:
        put_typed_default(row, "uint16_t",
                          json_integer(spvc_constant_get_scalar_u16(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_INT32:
        put_typed_default(row, "int", json_integer(spvc_constant_get_scalar_i32(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_UINT32:
        put_typed_default(row, "uint", json_integer(spvc_constant_get_scalar_u32(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_FP16:
        put_typed_default(row, "float16_t",
                          json_real(spvc_constant_get_scalar_fp16(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_FP32:
        put_typed_default(row, "float", json_real(spvc_constant_get_scalar_fp32(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_FP64:
        put_typed_default(row, "double", json_real(spvc_constant_get_scalar_fp64(constant, 0, 0)));
        break;
    case SPVC_BASETYPE_INT64:
        put_typed_default(row, "int64_t", NULL);
        break;
    case SPVC_BASETYPE_UINT64:
        put_typed_default(row, "uint64_t", NULL);
        break;
    default:
        put_typed_default(row, "unknown", NULL);
    }
}

static void put_specialization_constants(json_t *list, spvc_compiler compiler)
{
    const spvc_specialization_constant *constants = NULL;
    size_t count = 0;
    spvc_compiler_get_specialization_constants(compiler, &constants, &count);
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_push_object(list);
        json_put_count(row, "id", constants[i].constant_id);
        json_put_text(row, "name", spvc_compiler_get_name(compiler, constants[i].id));
        put_default(row, compiler, spvc_compiler_get_constant_handle(compiler, constants[i].id));
    }
}

static void put_workgroup_size(json_t *report, spvc_compiler compiler, struct slice module)
{
    spvc_specialization_constant constants[AXIS_COUNT] = {0};
    spvc_compiler_get_work_group_size_specialization_constants(compiler, &constants[0],
                                                               &constants[1], &constants[2]);
    json_t *sizes = json_put_array(report, "workgroup_size");
    json_t *ids = json_put_array(report, "workgroup_size_ids");
    bool has_size = false;
    for (unsigned i = 0; i < AXIS_COUNT; i++) {
        const bool is_specialized = constants[i].id != 0;
        const SpvId id = is_specialized ? constants[i].id
                                        : spvc_compiler_get_execution_mode_argument_by_index(
                                              compiler, SpvExecutionModeLocalSizeId, i);
        const uint32_t size = id != 0 ? constant_value(module, id)
                                      : spvc_compiler_get_execution_mode_argument_by_index(
                                            compiler, SpvExecutionModeLocalSize, i);
        json_array_append_new(sizes, json_integer(size));
        json_array_append_new(ids, is_specialized ? json_integer(constants[i].constant_id)
                                                  : json_null());
        has_size |= size > 0;
    }
    if (!has_size) {
        json_put_text(report, "workgroup_size", NULL);
        json_put_text(report, "workgroup_size_ids", NULL);
    }
}

/* The answer's `printed` is a JSON object. Without one, its `cause` says why. */
static struct result answer(struct arena *arena, struct frame frame)
{
    /* SPIRV-Cross cannot read debug information that is newer than it. A copy aligns the words. */
    const struct slice module = spirv_is_well_formed(frame.payload)
                                    ? spirv_without_debug_sets(arena, frame.payload)
                                    : arena_copy(arena, frame.payload);
    struct result result = {0};
    spvc_context context = NULL;
    spvc_parsed_ir parsed = NULL;
    spvc_compiler compiler = NULL;
    spvc_resources resources = NULL;
    spvc_context_create(&context);
    if (spvc_context_parse_spirv(mem_check(context), (const void *)module.data,
                                 module.size / sizeof(SpvId), &parsed) != SPVC_SUCCESS ||
        spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) != SPVC_SUCCESS ||
        spvc_compiler_create_shader_resources(compiler, &resources) != SPVC_SUCCESS) {
        result_fail(&result, OUTCOME_INVALID,
                    arena_printf(arena, "SPIRV-Cross cannot read the module: %s",
                                 spvc_context_get_last_error_string(context)));
    } else {
        json_t *report = json_object();
        put_descriptors(json_put_array(report, "descriptors"), compiler, resources, module);
        put_push_constants(json_put_array(report, "push_constants"), compiler, resources);
        put_specialization_constants(json_put_array(report, "specialization_constants"), compiler);
        put_workgroup_size(report, compiler, module);
        struct buf text = {0};
        json_write(&text, report);
        json_decref(report);
        result_succeed(&result, PRODUCT_NONE, SLICE(""));
        result.printed = arena_take(arena, &text);
    }
    spvc_context_destroy(context);
    return result;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    return serve_loop(answer);
}
