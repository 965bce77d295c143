#include "daemon/worker/reflector/resources.h"

#include "daemon/worker/reflector/reduce.h"
#include "proto/base/mem.h"

#include <spirv_cross_c.h>

/* These decorations give an image a vendor's own descriptor type. Older headers lack them. */
enum { DECORATION_WEIGHT_TEXTURE = 4487, DECORATION_BLOCK_MATCH_TEXTURE = 4488 };

enum { MAX_ARRAY_DEPTH = 255 }; /* bounds a loop, since a damaged array type may contain itself */

struct reader {
    const struct declarations *declarations;
    spvc_compiler compiler;
    spvc_resources resources;
    struct table listed; /* the ids of the variables that have a row */
};

struct resource_list {
    const spvc_reflected_resource *items;
    size_t count;
};

/*
 * Maps each kind of SPIRV-Cross resource to the name of its VkDescriptorType. `texel_type` replaces
 * `type` for an image whose dimension is Buffer.
 */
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

static struct resource_list list_of(const struct reader *reader, spvc_resource_type type)
{
    struct resource_list list = {0};
    spvc_resources_get_resource_list_for_type(reader->resources, type, &list.items, &list.count);
    return list;
}

static bool has_decoration(const struct reader *reader, SpvId id, uint32_t decoration)
{
    return spvc_compiler_has_decoration(reader->compiler, id, (SpvDecoration)decoration);
}

static void put_if_known(json_t *row, const char *key, bool is_known, uint64_t value)
{
    json_object_set_new(row, key, is_known ? json_integer((json_int_t)value) : json_null());
}

static void put_decoration(json_t *row, const char *key, const struct reader *reader, SpvId id,
                           SpvDecoration decoration)
{
    put_if_known(row, key, has_decoration(reader, id, decoration),
                 spvc_compiler_get_decoration(reader->compiler, id, decoration));
}

/* A resource without a name is named "_" and its id, as in spirv-cross --reflect. */
static void put_name(json_t *row, SpvId id, const char *name)
{
    if (name[0] != '\0')
        json_put_text(row, "name", name);
    else
        json_object_set_new(row, "name", json_sprintf("_%u", id));
}

/*
 * Sets `count` to the variable's number of elements, which is 0 for an array that is sized at run
 * time. Returns false if the length is an expression, or cannot be read.
 */
static bool count_elements(const struct declarations *declarations, SpvId variable, uint64_t *count)
{
    uint32_t id = declarations_data_type(declarations, declarations_get(declarations, variable));
    *count = 1;
    for (size_t depth = 0; id != 0 && depth < MAX_ARRAY_DEPTH; depth++) {
        const struct declaration *type = declarations_get(declarations, id);
        const uint32_t opcode = type->instruction.opcode;
        if (opcode != SpvOpTypeArray && opcode != SpvOpTypeRuntimeArray)
            return true;
        const struct declaration *size =
            declarations_get(declarations, declaration_operand(type, 2));
        uint64_t length = 0;
        if (opcode == SpvOpTypeArray &&
            (!declaration_value(size, &length) || length == 0 || *count > UINT32_MAX / length))
            return false;
        *count *= length;
        id = declaration_operand(type, 1);
    }
    return false;
}

static void put_descriptor(json_t *list, struct reader *reader, SpvId id, const char *type,
                           const char *name)
{
    uint64_t count = 0;
    const bool has_count = count_elements(reader->declarations, id, &count);
    json_t *row = json_push_object(list);
    put_decoration(row, "set", reader, id, SpvDecorationDescriptorSet);
    put_decoration(row, "binding", reader, id, SpvDecorationBinding);
    json_put_text(row, "type", type);
    put_name(row, id, name);
    put_if_known(row, "count", has_count, count);
    table_add(&reader->listed, SLICE_OVER(id));
}

/*
 * Returns the name of the resource's descriptor type, or null if that type is newer than
 * SPIRV-Cross. reduce_module() has turned each unknown type into a sampler.
 */
static const char *descriptor_type(const struct reader *reader, const struct descriptor_kind *kind,
                                   const spvc_reflected_resource *resource)
{
    const struct declaration *base = declarations_get(reader->declarations, resource->base_type_id);
    const bool is_placeholder = kind->resource == SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS &&
                                base->instruction.opcode != SpvOpTypeSampler;
    if (is_placeholder || has_decoration(reader, resource->id, DECORATION_WEIGHT_TEXTURE) ||
        has_decoration(reader, resource->id, DECORATION_BLOCK_MATCH_TEXTURE))
        return NULL;
    spvc_type type = spvc_compiler_get_type_handle(reader->compiler, resource->type_id);
    const bool is_texel =
        kind->texel_type != NULL && spvc_type_get_image_dimension(type) == SpvDimBuffer;
    return is_texel ? kind->texel_type : kind->type;
}

/* A variable with a binding needs a descriptor, even if SPIRV-Cross does not know its kind. */
static void put_unknown_descriptors(json_t *list, struct reader *reader)
{
    const struct declarations *declarations = reader->declarations;
    for (size_t i = 0; i < declarations->in_order.count; i++) {
        const struct declaration *variable = declarations->in_order.items[i];
        const uint32_t storage_class = declaration_operand(variable, 2);
        if (declarations_is_used_variable(declarations, variable) &&
            has_decoration(reader, variable->id, SpvDecorationBinding) &&
            storage_class != SpvStorageClassPushConstant &&
            storage_class != SpvStorageClassShaderRecordBufferKHR &&
            table_get(&reader->listed, SLICE_OVER(variable->id)) == NULL)
            put_descriptor(list, reader, variable->id, NULL,
                           spvc_compiler_get_name(reader->compiler, variable->id));
    }
}

static void put_descriptors(json_t *list, struct reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(descriptor_kinds); i++) {
        const struct resource_list found = list_of(reader, descriptor_kinds[i].resource);
        for (size_t j = 0; j < found.count; j++) {
            const spvc_reflected_resource *resource = &found.items[j];
            put_descriptor(list, reader, resource->id,
                           descriptor_type(reader, &descriptor_kinds[i], resource), resource->name);
        }
    }
    put_unknown_descriptors(list, reader);
}

static void put_member(json_t *members, spvc_compiler compiler, spvc_type_id block_id,
                       unsigned index)
{
    spvc_type block = spvc_compiler_get_type_handle(compiler, block_id);
    unsigned offset = 0;
    size_t size = 0;
    const spvc_result offset_status =
        spvc_compiler_type_struct_member_offset(compiler, block, index, &offset);
    const spvc_result size_status =
        spvc_compiler_get_declared_struct_member_size(compiler, block, index, &size);
    json_t *member = json_push_object(members);
    json_put_text(member, "name", spvc_compiler_get_member_name(compiler, block_id, index));
    put_if_known(member, "offset", offset_status == SPVC_SUCCESS, offset);
    put_if_known(member, "size", size_status == SPVC_SUCCESS, size);
}

static void put_push_constants(json_t *list, const struct reader *reader)
{
    const struct resource_list found = list_of(reader, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    for (size_t i = 0; i < found.count; i++) {
        const spvc_type_id block_id = found.items[i].base_type_id;
        spvc_type block = spvc_compiler_get_type_handle(reader->compiler, block_id);
        const unsigned member_count = spvc_type_get_num_member_types(block);
        const bool is_empty =
            spvc_type_get_basetype(block) == SPVC_BASETYPE_STRUCT && member_count == 0;
        size_t size = 0;
        const bool has_size = is_empty || spvc_compiler_get_declared_struct_size(
                                              reader->compiler, block, &size) == SPVC_SUCCESS;
        json_t *row = json_push_object(list);
        put_name(row, found.items[i].id, found.items[i].name);
        put_if_known(row, "size", has_size, size);
        json_t *members = json_put_array(row, "members");
        for (unsigned j = 0; j < member_count; j++)
            put_member(members, reader->compiler, block_id, j);
    }
}

const char *resources_report(json_t *report, const struct declarations *declarations,
                             struct arena *arena)
{
    const struct slice module = reduce_module(arena, declarations);
    struct reader reader = {.declarations = declarations};
    const char *error = NULL;
    spvc_context context = NULL;
    spvc_parsed_ir parsed = NULL;
    spvc_context_create(&context);
    if (spvc_context_parse_spirv(mem_check(context), (const void *)module.data,
                                 spirv_word_count(module), &parsed) != SPVC_SUCCESS ||
        spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     &reader.compiler) != SPVC_SUCCESS ||
        spvc_compiler_create_shader_resources(reader.compiler, &reader.resources) != SPVC_SUCCESS) {
        error = arena_printf(arena, "SPIRV-Cross cannot read the module: %s",
                             spvc_context_get_last_error_string(context));
    } else {
        put_descriptors(json_put_array(report, "descriptors"), &reader);
        put_push_constants(json_put_array(report, "push_constants"), &reader);
    }
    table_close(&reader.listed);
    spvc_context_destroy(context);
    return error;
}
