/* Reads a shader's 'axes'. */
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/template.h"
#include "proto/base/mem.h"

#include <string.h>

static const char *const choice_keys[] = {"requires", ATTRIBUTE_KEYS, NULL};

/*
 * Returns whether `value` has the form of a choice. In an axis, the key << may be a label, for a
 * shift operator. It is therefore a YAML merge key only if its value is not a choice.
 */
static bool is_choice(const struct node *value)
{
    const struct strings keys = strings_over(choice_keys, COUNT_OF(choice_keys) - 1);
    for (size_t i = 0; value->kind == NODE_MAP && i < value->children.count; i += 2) {
        const struct node *key = value->children.items[i];
        if (key->kind != NODE_TEXT || !strings_contain(&keys, key->text.data))
            return false;
    }
    return value->kind == NODE_MAP || value->is_null;
}

static struct choice read_labelled_choice(struct loader *loader, const struct member *member)
{
    const struct members fields =
        document_record(&loader->document, member->value, "a choice", choice_keys);
    return (struct choice){.label = member->name, .attributes = attributes_read(loader, &fields)};
}

static struct choice read_value(struct loader *loader, const struct member *axis,
                                const struct node *value)
{
    struct member *define = ARENA_NEW(loader->arena, struct member, 1);
    *define = (struct member){axis->name, axis->key, value};
    struct choice choice = {.label = shader_read_label(&loader->document, value),
                            .attributes = {.defines = {.items = define, .count = 1}}};
    attributes_check_defines(loader, &choice.attributes);
    return choice;
}

/*
 * axes_take_entry_points() fills in the choices later, for each source file. Until then the axis
 * has a single empty choice, so that templates can be expanded.
 */
static struct axis read_entry_point_axis(struct loader *loader, const struct member *member)
{
    if (!text_equal(dialect_rules(loader->compiler->dialect)->manifest_name, "slang"))
        document_fail(&loader->document, member->value,
                      "an axis of " ENTRY_POINTS " needs 'compiler: slang'");
    struct axis axis = {.name = member->name, .is_entry_points = true, .stride = 1};
    VEC_PUSH(loader->arena, &axis.choices, (struct choice){.label = ""});
    return axis;
}

static struct axis read_axis(struct loader *loader, const struct member *member)
{
    if (member->value->kind == NODE_TEXT && text_equal(member->value->text.data, ENTRY_POINTS))
        return read_entry_point_axis(loader, member);
    struct document *document = &loader->document;
    struct axis axis = {.name = member->name, .stride = 1};
    const bool is_map = member->value->kind == NODE_MAP;
    const struct members choices =
        document_map_with_any_key(document, is_map ? member->value : NULL, "an axis", is_choice);
    const struct nodes values = document_list(document, is_map ? NULL : member->value,
                                              "an axis that is no map, and not " ENTRY_POINTS ",");
    const size_t count = choices.count + values.count;
    if (count == 0)
        document_fail(document, member->key, "the axis '%s' has no values", axis.name);
    /* Each value of a list becomes a define, which repeats the axis's name. */
    const uint64_t size = 2 * sizeof axis + count * sizeof(struct choice) +
                          (uint64_t)values.count * strlen(axis.name);
    if (!document_charge(document, member->key, size))
        return axis;
    axis.choices.items = ARENA_NEW(loader->arena, struct choice, count);
    axis.choices.count = count;
    for (size_t i = 0; i < count; i++)
        axis.choices.items[i] = is_map ? read_labelled_choice(loader, &choices.items[i])
                                       : read_value(loader, member, values.items[i]);
    return axis;
}

static void index_axes(struct loader *loader, struct shader *shader)
{
    shader_sort_axes(shader, loader->arena);
    /* The last axis varies fastest. */
    uint64_t count = 1;
    for (size_t i = shader->axes.count; i > 0; i--) {
        shader->axes.items[i - 1].stride = (size_t)count;
        count = MIN_OF(count * shader->axes.items[i - 1].choices.count, MANIFEST_MAX_VARIANTS + 1);
    }
    shader->combination_count = (size_t)count;
}

size_t axes_read(struct loader *loader, const struct node *node, struct shader *shader)
{
    const struct members axes = document_map(&loader->document, node, "'axes'");
    size_t entry_axis = axes.count;
    for (size_t i = 0; i < axes.count; i++) {
        const struct axis axis = read_axis(loader, &axes.items[i]);
        if (axis.is_entry_points && entry_axis < i)
            document_fail(&loader->document, axes.items[i].key,
                          "the shader has an axis of " ENTRY_POINTS " already");
        entry_axis = axis.is_entry_points ? i : entry_axis;
        VEC_PUSH(loader->arena, &shader->axes, axis);
    }
    index_axes(loader, shader);
    return entry_axis;
}

static struct choice choose_entry_point(struct loader *loader, const struct source_file *file,
                                        const struct entry_point *entry_point)
{
    struct choice choice = {.label = entry_point->name, .entry_point = entry_point};
    const char *const words[] = {"-entry", entry_point->name, "-stage", entry_point->stage};
    const size_t count = entry_point->needs_stage_flag ? COUNT_OF(words) : 2;
    for (size_t i = 0; i < count; i++) {
        struct node *flag = ARENA_NEW(loader->arena, struct node, 1);
        *flag = (struct node){.place = file->node->place, .text = slice_of(words[i])};
        VEC_PUSH(loader->arena, &choice.attributes.flags, flag);
        attributes_count_text(&choice.attributes, words[i]);
    }
    document_charge(&loader->document, file->node,
                    2 * count * sizeof(struct node) + choice.attributes.size);
    return choice;
}

struct shader axes_take_entry_points(struct loader *loader, const struct shader *whole,
                                     size_t entry_axis, struct source_file *file)
{
    struct shader shader = *whole;
    shader.files.items = file;
    shader.files.count = shader.files.capacity = 1;
    shader.axes.items = ARENA_NEW(loader->arena, struct axis, whole->axes.count);
    memcpy(shader.axes.items, whole->axes.items, whole->axes.count * sizeof(struct axis));
    document_charge(&loader->document, file->node, 2 * whole->axes.count * sizeof(struct axis));
    struct axis *axis = &shader.axes.items[entry_axis];
    *axis = (struct axis){.name = axis->name, .is_entry_points = true};
    const struct source *source = sources_look(loader->sources, file->path, false)->source;
    VEC_PUSH(loader->arena, &loader->manifest->inputs, file->path);
    const struct entry_points found = entry_points_find(loader->arena, source->content.bytes);
    for (size_t i = 0; i < found.count; i++)
        VEC_PUSH(loader->arena, &axis->choices, choose_entry_point(loader, file, &found.items[i]));
    index_axes(loader, &shader);
    return shader;
}
