/* Reads one entry of 'shaders'. */
#include "client/build/manifest/loader.h"
#include "client/build/manifest/names.h"
#include "client/build/manifest/template.h"
#include "proto/base/mem.h"

#include <string.h>

static const char *const choice_keys[] = {"requires", ATTRIBUTE_KEYS, NULL};

/* In an axis, << may be the label of a shift, so it merges only what cannot be a choice. */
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
    return (struct choice){member->name, attributes_read(loader, &fields)};
}

static struct choice read_value(struct loader *loader, const struct member *axis,
                                const struct node *value)
{
    struct member *define = ARENA_NEW(loader->arena, struct member, 1);
    *define = (struct member){axis->name, axis->key, value};
    struct choice choice = {shader_read_label(&loader->document, value),
                            {.defines = {.items = define, .count = 1}}};
    attributes_check_defines(loader, &choice.attributes);
    return choice;
}

static struct axis read_axis(struct loader *loader, const struct member *member)
{
    struct document *document = &loader->document;
    struct axis axis = {.name = member->name, .stride = 1};
    const bool is_map = member->value->kind == NODE_MAP;
    const struct members choices =
        document_map_with_any_key(document, is_map ? member->value : NULL, "an axis", is_choice);
    const struct nodes values =
        document_list(document, is_map ? NULL : member->value, "an axis that is no map");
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

static void read_axes(struct loader *loader, const struct node *node, struct shader *shader)
{
    const struct members axes = document_map(&loader->document, node, "'axes'");
    for (size_t i = 0; i < axes.count; i++)
        VEC_PUSH(loader->arena, &shader->axes, read_axis(loader, &axes.items[i]));
    shader_sort_axes(shader, loader->arena);
    /* The last axis varies fastest. */
    uint64_t count = 1;
    for (size_t i = shader->axes.count; i > 0; i--) {
        shader->axes.items[i - 1].stride = (size_t)count;
        count = MIN_OF(count * shader->axes.items[i - 1].choices.count, MANIFEST_MAX_VARIANTS + 1);
    }
    shader->combination_count = (size_t)count;
}

struct shader shader_read(struct loader *loader, const struct node *entry)
{
    static const char *const keys[] = {"source", "compiler", "id",   "name",         "requires",
                                       "axes",   "exclude",  "when", ATTRIBUTE_KEYS, NULL};
    struct document *document = &loader->document;
    const struct members members = document_record(document, entry, "a shader", keys);
    const struct node *source = members_find(&members, "source");
    const struct nodes sources = document_one_or_more(document, source, "'source'");
    if (document_is_null(source) || sources.count == 0)
        document_fail(document, entry, "the shader has no 'source'");
    struct shader shader = {.name = members_find(&members, "name"),
                            .id = members_find(&members, "id"),
                            .names_many_files = source != NULL && source->kind == NODE_LIST};
    shader.place = (shader.name != NULL ? shader.name : entry)->place;
    document_charge(document, entry, 2 * sizeof shader);
    loader->compiler = shader.compiler = attributes_read_compiler(
        loader, members_find(&members, "compiler"), loader->manifest->compiler);
    shader.attributes = attributes_read(loader, &members);
    read_axes(loader, members_find(&members, "axes"), &shader);
    shader_sources_read(loader, &sources, &shader);
    loader->variant_count += (uint64_t)shader.combination_count * shader.files.count;
    if (loader->variant_count > MANIFEST_MAX_VARIANTS)
        document_fail(
            document, entry,
            "the manifest has more than the limit of 1,000,000 variants, before exclusions");
    exclusions_read(loader, members_find(&members, "exclude"), &shader);
    rules_read(loader, members_find(&members, "when"), &shader, &shader.rules);
    if (shader.name != NULL)
        name_check_template(document, &shader, shader.name, "name");
    if (shader.id != NULL)
        name_check_id(document, &shader);
    return shader;
}
