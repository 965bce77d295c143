/* Reads one entry of 'shaders'. */
#include "client/build/manifest/glob.h"
#include "client/build/manifest/loader.h"
#include "client/build/manifest/names.h"
#include "client/build/manifest/template.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

enum { MAX_GLOB_SIZE = 1000 }; /* the search recurses once for each part */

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

static void add_matches(struct loader *loader, const struct node *node, struct shader *shader)
{
    const struct glob glob =
        glob_find(loader->arena, loader->sources, node->place.folder, node->text.data);
    strings_extend(loader->arena, &loader->manifest->inputs, &glob.folders);
    if (glob.matches.count == 0)
        document_fail(&loader->document, node, "no file matches the source %s",
                      path_resolve(loader->arena, node->place.folder, node->text.data));
    document_charge(&loader->document, node, glob.work);
    for (size_t i = 0; i < glob.matches.count && loader->document.error == NULL; i++) {
        const char *name = glob.matches.items[i];
        const char *below = name + glob.fixed_size;
        struct source_file file = {.node = node};
        file.subfolder =
            arena_copy(loader->arena, (struct slice){below, (size_t)(path_name(below) - below)})
                .data;
        const char *problem =
            manifest_find_file(loader->sources, loader->arena, &node->place, name, &file.path);
        if (problem != NULL)
            document_fail(&loader->document, node, "cannot read the source %s", problem);
        VEC_PUSH(loader->arena, &shader->files, file);
    }
    shader->names_many_files = true;
}

static bool names_an_axis(const struct shader *shader, const char *text)
{
    for (struct slice before, name; template_next(&text, &before, &name);) {
        if (template_put_label(NULL, shader, 0, name))
            return true;
    }
    return false;
}

/* A file whose own name has braces or a wildcard is taken as it is. */
static void add_source(struct loader *loader, const struct node *node, struct shader *shader)
{
    struct document *document = &loader->document;
    const char *name = document_text(document, node, "the source");
    struct source_file file = {.subfolder = "", .node = node};
    if (!document_charge(document, node, 4 * sizeof file + strlen(node->place.folder)))
        return;
    const char *problem =
        manifest_find_file(loader->sources, loader->arena, &node->place, name, &file.path);
    file.has_axes = problem != NULL && names_an_axis(shader, name);
    if (problem == NULL || (file.has_axes && strpbrk(name, "*?") == NULL))
        VEC_PUSH(loader->arena, &shader->files, file);
    else if (file.has_axes)
        document_fail(document, node, "a source cannot have both {AXIS} and a wildcard");
    else if (glob_has_wildcard(name) && strlen(name) > MAX_GLOB_SIZE)
        document_fail(document, node, "the glob is longer than the limit of 1,000 bytes");
    else if (glob_has_wildcard(name))
        add_matches(loader, node, shader);
    else
        document_fail(document, node, "cannot read the source %s", problem);
}

struct shader shader_read(struct loader *loader, const struct node *entry)
{
    static const char *const keys[] = {"source",  "name", "requires",     "axes",
                                       "exclude", "when", ATTRIBUTE_KEYS, NULL};
    struct document *document = &loader->document;
    const struct members members = document_record(document, entry, "a shader", keys);
    const struct node *source = members_find(&members, "source");
    const struct nodes sources = document_one_or_more(document, source, "'source'");
    if (document_is_null(source) || sources.count == 0)
        document_fail(document, entry, "the shader has no 'source'");
    struct shader shader = {.name = members_find(&members, "name"),
                            .names_many_files = source != NULL && source->kind == NODE_LIST};
    shader.place = (shader.name != NULL ? shader.name : entry)->place;
    document_charge(document, entry, 2 * sizeof shader);
    shader.attributes = attributes_read(loader, &members);
    read_axes(loader, members_find(&members, "axes"), &shader);
    for (size_t i = 0; i < sources.count; i++)
        add_source(loader, sources.items[i], &shader);
    loader->variant_count += (uint64_t)shader.combination_count * shader.files.count;
    if (loader->variant_count > MANIFEST_MAX_VARIANTS)
        document_fail(
            document, entry,
            "the manifest has more than the limit of 1,000,000 variants, before exclusions");
    exclusions_read(loader, members_find(&members, "exclude"), &shader);
    rules_read(loader, members_find(&members, "when"), &shader, &shader.rules);
    if (shader.name != NULL)
        name_check_template(document, &shader);
    return shader;
}
