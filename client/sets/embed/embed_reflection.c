#include "client/sets/embed/embed_reflection.h"

#include "client/sets/embed/pipeline_layout.h"

#include <inttypes.h>

enum { WORKGROUP_AXES = 3 };

static const char types[] =
    "/* A number that the module does not tell. */\n"
    "#define ^_UNKNOWN 0xffffffffu\n\n"
    "struct @_entry_point {\n"
    "    const char *name;\n"
    "    uint32_t stage;                 /* a VkShaderStageFlagBits */\n"
    "    uint32_t workgroup_size[3];     /* zeros for a stage that has no workgroup */\n"
    "    uint32_t workgroup_size_ids[3]; /* of specialization constants; or ^_UNKNOWN */\n"
    "};\n\n"
    "struct @_descriptor {\n"
    "    const char *name;\n"
    "    uint32_t set, binding;\n"
    "    uint32_t type;  /* a VkDescriptorType */\n"
    "    uint32_t count; /* 0 for an array without a size */\n"
    "};\n\n"
    "struct @_member {\n"
    "    const char *name;\n"
    "    uint32_t offset, size;\n"
    "};\n\n"
    "struct @_push_constants {\n"
    "    const char *name;\n"
    "    uint32_t offset, size; /* as in a VkPushConstantRange */\n"
    "    const struct @_member *members;\n"
    "    uint32_t member_count;\n"
    "};\n\n"
    "struct @_specialization_constant {\n"
    "    const char *name;\n"
    "    const char *type; /* as GLSL spells it; or null */\n"
    "    uint32_t id, size;\n"
    "    const uint64_t *default_bits; /* null if the default is not known */\n"
    "};\n\n"
    "struct @_reflection {\n"
    "    uint32_t stages; /* the VkShaderStageFlags of all the entry points */\n"
    "    const struct @_entry_point *entry_points;\n"
    "    uint32_t entry_point_count;\n"
    "    const struct @_descriptor *descriptors; /* sorted by set and binding */\n"
    "    uint32_t descriptor_count;\n"
    "    const struct @_push_constants *push_constants;\n"
    "    uint32_t push_constant_count;\n"
    "    const struct @_specialization_constant *specialization_constants;\n"
    "    uint32_t specialization_constant_count;\n"
    "    const uint32_t *capabilities; /* each an SpvCapability */\n"
    "    uint32_t capability_count;\n"
    "    const char *const *extensions; /* of SPIR-V, such as \"SPV_KHR_16bit_storage\" */\n"
    "    uint32_t extension_count;\n"
    "};\n\n";

/* Writes the C data for one interface. Its arrays are named like shaderd_NAME_r0_descriptors. */
struct interface_writer {
    struct embed_writer *out;
    struct arena arena;
    const json_t *report;
    const char *prefix;
    struct buf fields; /* the initializers of the struct that points to the arrays */
};

void embed_reflection_put_types(struct embed_writer *writer)
{
    embed_put(writer, types);
}

static void put_text(struct embed_writer *out, const char *text)
{
    if (text != NULL)
        embed_put_string_literal(out, text);
    else
        buf_puts(&out->text, "NULL");
}

static void put_number(struct embed_writer *out, const char *before, uint32_t number)
{
    buf_puts(&out->text, before);
    if (number == LAYOUT_UNKNOWN)
        embed_put(out, "^_UNKNOWN");
    else
        buf_printf(&out->text, "%" PRIu32, number);
}

static void put_field(struct embed_writer *out, const json_t *row, const char *key)
{
    put_number(out, ", ", layout_number(json_object_get(row, key)));
}

static void start_row(struct embed_writer *out, const char *name)
{
    buf_puts(&out->text, "    {");
    put_text(out, name != NULL ? name : "");
}

/*
 * Opens an array's definition and returns its name. If `count` is 0, writes nothing and returns
 * "NULL", because C has no empty arrays.
 */
static const char *start_array(struct interface_writer *writer, const char *type, const char *what,
                               size_t count)
{
    if (count == 0)
        return "NULL";
    const char *name = arena_printf(&writer->arena, "%s_%s", writer->prefix, what);
    buf_printf(&writer->out->text, "static %s %s[] = {\n",
               embed_expand(writer->out, &writer->arena, type), name);
    return name;
}

static void end_array(struct interface_writer *writer, size_t count)
{
    buf_puts(&writer->out->text, count > 0 ? "};\n" : "");
}

/* Calls start_array(), and adds the array's name and length to `writer->fields`. */
static void start_list(struct interface_writer *writer, const char *type, const char *what,
                       size_t count)
{
    buf_printf(&writer->fields, ",\n    %s, %zu", start_array(writer, type, what, count), count);
}

static void put_workgroup(struct embed_writer *out, const json_t *numbers, uint32_t if_none)
{
    for (size_t i = 0; i < WORKGROUP_AXES; i++)
        put_number(out, i == 0 ? ", {" : ", ",
                   json_is_array(numbers) ? layout_number(json_array_get(numbers, i)) : if_none);
    buf_putc(&out->text, '}');
}

/* Returns the VkShaderStageFlags of all the entry points together. */
static uint32_t put_entry_points(struct interface_writer *writer)
{
    const json_t *rows = json_object_get(writer->report, "stages");
    uint32_t stages = 0;
    start_list(writer, "const struct @_entry_point", "entry_points", json_array_size(rows));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        stages |= layout_stage_of(row);
        start_row(writer->out, json_get_text(row, "name"));
        put_number(writer->out, ", ", layout_stage_of(row));
        put_workgroup(writer->out, json_object_get(row, "workgroup_size"), 0);
        put_workgroup(writer->out, json_object_get(row, "workgroup_size_ids"), LAYOUT_UNKNOWN);
        buf_puts(&writer->out->text, "},\n");
    }
    end_array(writer, json_array_size(rows));
    return stages;
}

static void put_descriptors(struct interface_writer *writer)
{
    const struct layout_bindings bindings = layout_bindings_of(&writer->arena, writer->report);
    start_list(writer, "const struct @_descriptor", "descriptors", bindings.count);
    for (size_t i = 0; i < bindings.count; i++) {
        const struct layout_binding *row = &bindings.items[i];
        start_row(writer->out, row->name);
        put_number(writer->out, ", ", row->set);
        put_number(writer->out, ", ", row->binding);
        put_number(writer->out, ", ", row->type);
        put_number(writer->out, ", ", row->count);
        buf_puts(&writer->out->text, "},\n");
    }
    end_array(writer, bindings.count);
}

/* Returns the array's name and its length, as two fields of an initializer. */
static const char *put_members(struct interface_writer *writer, const json_t *block, size_t index)
{
    const json_t *rows = json_object_get(block, "members");
    const char *name =
        start_array(writer, "const struct @_member",
                    arena_printf(&writer->arena, "members%zu", index), json_array_size(rows));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        start_row(writer->out, json_get_text(row, "name"));
        put_field(writer->out, row, "offset");
        put_field(writer->out, row, "size");
        buf_puts(&writer->out->text, "},\n");
    }
    end_array(writer, json_array_size(rows));
    return arena_printf(&writer->arena, "%s, %zu", name, json_array_size(rows));
}

static void put_push_constants(struct interface_writer *writer)
{
    const json_t *rows = json_object_get(writer->report, "push_constants");
    const size_t count = json_array_size(rows);
    const char **members = ARENA_NEW(&writer->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        members[i] = put_members(writer, json_array_get(rows, i), i);
    start_list(writer, "const struct @_push_constants", "push_constants", count);
    for (size_t i = 0; i < count; i++) {
        const struct layout_range range = layout_range_of(json_array_get(rows, i));
        start_row(writer->out, json_get_text(json_array_get(rows, i), "name"));
        put_number(writer->out, ", ", range.offset);
        put_number(writer->out, ", ", range.size);
        buf_printf(&writer->out->text, ", %s},\n", members[i]);
    }
    end_array(writer, count);
}

/*
 * Defines the constant's default value. Returns C text for its address, or "NULL" if it is unknown.
 */
static const char *put_default(struct interface_writer *writer, const json_t *row, size_t index)
{
    const char *text = json_get_text(row, "default_bits");
    uint64_t bits = 0;
    if (text == NULL || !text_to_number(text, 16, UINT64_MAX, &bits))
        return "NULL";
    const char *name = arena_printf(&writer->arena, "%s_default%zu", writer->prefix, index);
    buf_printf(&writer->out->text, "static const uint64_t %s = 0x%" PRIx64 "ull;\n", name, bits);
    return arena_printf(&writer->arena, "&%s", name);
}

static void put_specialization_constants(struct interface_writer *writer)
{
    const json_t *rows = json_object_get(writer->report, "specialization_constants");
    const size_t count = json_array_size(rows);
    const char **defaults = ARENA_NEW(&writer->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        defaults[i] = put_default(writer, json_array_get(rows, i), i);
    start_list(writer, "const struct @_specialization_constant", "constants", count);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        start_row(writer->out, json_get_text(row, "name"));
        buf_puts(&writer->out->text, ", ");
        put_text(writer->out, json_get_text(row, "type"));
        put_field(writer->out, row, "id");
        put_field(writer->out, row, "size");
        buf_printf(&writer->out->text, ", %s},\n", defaults[i]);
    }
    end_array(writer, count);
}

static void put_requirements(struct interface_writer *writer)
{
    const json_t *capabilities = json_object_get(writer->report, "capability_ids");
    const json_t *extensions = json_object_get(writer->report, "spirv_extensions");
    start_list(writer, "const uint32_t", "capabilities", json_array_size(capabilities));
    for (size_t i = 0; i < json_array_size(capabilities); i++) {
        put_number(writer->out, "    ", layout_number(json_array_get(capabilities, i)));
        buf_puts(&writer->out->text, ",\n");
    }
    end_array(writer, json_array_size(capabilities));
    start_list(writer, "const char *const", "extensions", json_array_size(extensions));
    for (size_t i = 0; i < json_array_size(extensions); i++) {
        buf_puts(&writer->out->text, "    ");
        put_text(writer->out, json_string_value(json_array_get(extensions, i)));
        buf_puts(&writer->out->text, ",\n");
    }
    end_array(writer, json_array_size(extensions));
}

static void put_interface(struct embed_writer *out, const struct reflected *reflected)
{
    struct interface_writer writer = {.out = out, .report = reflected->report};
    writer.prefix = arena_printf(&writer.arena, "shaderd_%s_r%zu", out->embed->options->name,
                                 reflected->number);
    buf_putc(&out->text, '\n');
    const uint32_t stages = put_entry_points(&writer);
    put_descriptors(&writer);
    put_push_constants(&writer);
    put_specialization_constants(&writer);
    put_requirements(&writer);
    embed_put(out, "static const struct @_reflection ");
    buf_printf(&out->text, "%s = {\n    %" PRIu32 "%.*s\n};\n", writer.prefix, stages,
               SLICE_FORMAT(buf_slice(&writer.fields)));
    buf_close(&writer.fields);
    arena_close(&writer.arena);
}

void embed_reflection_put_data(struct embed_writer *writer)
{
    const struct interfaces *interfaces = &writer->embed->interfaces;
    for (size_t i = 0; i < interfaces->distinct.count; i++)
        put_interface(writer, interfaces->distinct.items[i]);
}

void embed_reflection_put_address(struct embed_writer *writer, const struct embedded *file)
{
    if (file->reflected == NULL)
        buf_puts(&writer->text, "NULL");
    else
        buf_printf(&writer->text, "&shaderd_%s_r%zu", writer->embed->options->name,
                   file->reflected->number);
}
