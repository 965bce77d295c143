#include "client/build/manifest/manifest.h"

#include "client/build/manifest/document.h"
#include "client/probes/probe.h"
#include "proto/base/path.h"
#include "proto/base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { OPTION_COST = 4 * sizeof(struct option) }; /* with its words, in a vector that doubles */

struct loader {
    struct document document;
    struct manifest *manifest;
    struct arena *arena;
    struct sources *sources;
    const char *folder;
    size_t combination_count;
    struct table features; /* of struct feature, by name */
    /* Of the shader that is being read. */
    struct table axes;    /* of struct axis, by name */
    struct table choices; /* of struct choice, by choice_key() */
};

const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index)
{
    for (*index = 0; *index < manifest->features.count; ++*index) {
        if (text_equal(manifest->features.items[*index].name, name))
            return NULL;
    }
    struct strings names = {0};
    for (size_t i = 0; i < manifest->features.count; i++)
        VEC_PUSH(arena, &names, manifest->features.items[i].name);
    return arena_printf(arena, "'%s' is not among the manifest's features%s", name,
                        suggest_nearest(arena, name, &names));
}

/* An identifier, perhaps with a list of parameters. */
static bool is_macro_name(const char *name)
{
    size_t size = 0;
    while (isalnum((unsigned char)name[size]) || name[size] == '_')
        size++;
    const bool has_parameters =
        name[size] == '(' && name[strlen(name) - 1] == ')' && strchr(name, '=') == NULL;
    return size > 0 && !isdigit((unsigned char)name[0]) && (name[size] == '\0' || has_parameters);
}

static void add_define(struct loader *loader, struct attributes *attributes,
                       const struct member *define, const struct node *value)
{
    attributes->size += define->key->text.size + value->text.size + 1;
    if (!is_macro_name(define->name) || text_after(define->name, "GL_") != NULL)
        document_fail(&loader->document, define->key, "'%s' cannot be the name of a define",
                      define->name);
    else if (document_is_null(value))
        VEC_PUSH(loader->arena, &attributes->undefines, define->name);
    else
        VEC_PUSH(loader->arena, &attributes->flags.defines,
                 arena_printf(loader->arena, "%s=%s", define->name,
                              document_text(&loader->document, value, "a define's value")));
}

static void read_flags(struct loader *loader, const struct node *node,
                       struct attributes *attributes)
{
    struct glslc_flags *flags = &attributes->flags;
    const struct nodes nodes = document_list(&loader->document, node, "'flags'");
    struct strings words = {0};
    for (size_t i = 0; i < nodes.count; i++)
        VEC_PUSH(loader->arena, &words, document_text(&loader->document, nodes.items[i], "a flag"));
    for (size_t i = 0; i < words.count && loader->document.error == NULL; i++) {
        const struct node *first = nodes.items[i];
        glslc_flags_take_only(flags, loader->arena, loader->sources, loader->folder, &words, &i);
        if (flags->problem != NULL)
            document_fail(&loader->document, first, "%s", flags->problem);
    }
    for (size_t i = 0; i < words.count; i++)
        attributes->size += strlen(words.items[i]) + 1;
    attributes->size += flags->include_dirs.count * strlen(loader->folder);
    document_charge(&loader->document, node, attributes->size + flags->options.count * OPTION_COST);
}

static struct attributes read_attributes(struct loader *loader, const struct members *members)
{
    struct document *document = &loader->document;
    struct attributes attributes = {0};
    read_flags(loader, members_find(members, "flags"), &attributes);
    const struct members defines =
        document_map(document, members_find(members, "defines"), "'defines'");
    for (size_t i = 0; i < defines.count; i++)
        add_define(loader, &attributes, &defines.items[i], defines.items[i].value);

    const struct nodes requires =
        document_one_or_more(document, members_find(members, "requires"), "'requires'");
    for (size_t i = 0; i < requires.count && document->error == NULL; i++) {
        const char *name = document_text(document, requires.items[i], "a feature");
        const struct feature *feature = table_get(&loader->features, slice_of(name));
        size_t index = feature != NULL ? (size_t)(feature - loader->manifest->features.items) : 0;
        if (feature == NULL)
            document_fail(document, requires.items[i], "%s",
                          manifest_find_feature(loader->manifest, loader->arena, name, &index));
        VEC_PUSH(loader->arena, &attributes.requires, index);
        attributes.size += strlen(name) + 1;
    }
    return attributes;
}

static const char *label_of(struct loader *loader, const struct node *value)
{
    return document_is_null(value) ? "null"
                                   : document_text(&loader->document, value, "an axis's value");
}

static struct choice read_choice(struct loader *loader, const struct member *member)
{
    static const char *const keys[] = {"defines", "flags", "requires", NULL};
    const struct members fields =
        document_record(&loader->document, member->value, "a choice", keys);
    return (struct choice){member->name, read_attributes(loader, &fields)};
}

static struct axis read_axis(struct loader *loader, const struct member *member)
{
    struct document *document = &loader->document;
    struct axis axis = {.name = member->name};
    const bool is_map = member->value->kind == NODE_MAP;
    const struct members choices = document_map(document, is_map ? member->value : NULL, "an axis");
    const struct nodes values =
        document_list(document, is_map ? NULL : member->value, "an axis that is no map");
    const size_t count = choices.count + values.count;
    if (count == 0)
        document_fail(document, member->key, "the axis '%s' has no values", axis.name);
    /* Each value of a list becomes a define, which repeats the axis's name. */
    const uint64_t size = 2 * sizeof axis + count * sizeof(struct choice) +
                          (uint64_t)values.count * strlen(axis.name);
    if (!document_charge(document, member->key, size) || count == 0)
        return axis;
    axis.choices.items = ARENA_NEW(loader->arena, struct choice, count);
    axis.choices.count = count;
    for (size_t i = 0; i < count; i++) {
        struct choice *choice = &axis.choices.items[i];
        if (is_map) {
            *choice = read_choice(loader, &choices.items[i]);
        } else {
            choice->label = label_of(loader, values.items[i]);
            add_define(loader, &choice->attributes, member, values.items[i]);
        }
        axis.mean_label_size += strlen(choice->label);
        axis.mean_attributes_size += choice->attributes.size;
    }
    axis.mean_label_size /= count;
    axis.mean_attributes_size /= count;
    return axis;
}

static void read_axes(struct loader *loader, const struct node *node, const struct node *entry,
                      struct shader *shader)
{
    const struct members axes = document_map(&loader->document, node, "'axes'");
    for (size_t i = 0; i < axes.count; i++)
        VEC_PUSH(loader->arena, &shader->axes, read_axis(loader, &axes.items[i]));
    table_close(&loader->axes);
    for (size_t i = 0; i < shader->axes.count; i++)
        table_put(&loader->axes, slice_of(axes.items[i].name), &shader->axes.items[i]);
    /* The last axis varies fastest. */
    shader->combination_count = 1;
    for (size_t i = shader->axes.count; i > 0 && shader->combination_count <= MANIFEST_MAX_VARIANTS;
         i--) {
        shader->axes.items[i - 1].stride = shader->combination_count;
        shader->combination_count *= shader->axes.items[i - 1].choices.count;
    }
    loader->combination_count += shader->combination_count;
    if (loader->combination_count > MANIFEST_MAX_VARIANTS)
        document_fail(
            &loader->document, entry,
            "the manifest has more than the limit of 1,000,000 variants, before exclusions");
}

static const struct axis *find_axis(struct loader *loader, const struct shader *shader,
                                    const char *name, const struct node *node, const char *user)
{
    const struct axis *axis = table_get(&loader->axes, slice_of(name));
    if (axis != NULL || loader->document.error != NULL)
        return axis;
    struct strings names = {0};
    for (size_t i = 0; i < shader->axes.count; i++)
        VEC_PUSH(loader->arena, &names, shader->axes.items[i].name);
    document_fail(&loader->document, node, "%s has '%s', which is no axis of this shader%s", user,
                  name, suggest_nearest(loader->arena, name, &names));
    return NULL;
}

struct choice_key {
    struct hash label;
    const struct axis *axis;
};

static struct choice_key choice_key(const struct axis *axis, const char *label)
{
    return (struct choice_key){hash_of(slice_of(label)), axis};
}

static void index_choices(struct loader *loader, const struct shader *shader)
{
    table_close(&loader->choices);
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct axis *axis = &shader->axes.items[i];
        for (size_t j = axis->choices.count; j > 0; j--) {
            const struct choice_key key = choice_key(axis, axis->choices.items[j - 1].label);
            table_put(&loader->choices, SLICE_OVER(key), &axis->choices.items[j - 1]);
        }
    }
}

static struct condition read_condition(struct loader *loader, const struct shader *shader,
                                       const struct member *member)
{
    const struct axis *axis = find_axis(loader, shader, member->name, member->key, "the exclusion");
    const struct nodes values =
        document_one_or_more(&loader->document, member->value, "an exclusion's value");
    struct condition condition = {.axis = axis != NULL ? (size_t)(axis - shader->axes.items) : 0};
    for (size_t i = 0; axis != NULL && i < values.count; i++) {
        const char *label = label_of(loader, values.items[i]);
        const struct choice_key key = choice_key(axis, label);
        const struct choice *choice = table_get(&loader->choices, SLICE_OVER(key));
        if (choice == NULL)
            document_fail(&loader->document, values.items[i],
                          "the exclusion has '%s', which is no value of the axis '%s'", label,
                          axis->name);
        else
            VEC_PUSH(loader->arena, &condition.choices, (size_t)(choice - axis->choices.items));
    }
    return condition;
}

static void read_exclusions(struct loader *loader, const struct node *node, struct shader *shader)
{
    const struct nodes entries = document_list(&loader->document, node, "'exclude'");
    if (entries.count > 0)
        index_choices(loader, shader);
    for (size_t i = 0; i < entries.count; i++) {
        const struct members members =
            document_map(&loader->document, entries.items[i], "an exclusion");
        struct exclusion exclusion = {0};
        document_charge(&loader->document, node,
                        (members.count + 2) * 2 * sizeof(struct condition));
        for (size_t j = 0; j < members.count; j++)
            VEC_PUSH(loader->arena, &exclusion, read_condition(loader, shader, &members.items[j]));
        if (exclusion.count == 0)
            document_fail(&loader->document, entries.items[i], "the exclusion names no axis");
        VEC_PUSH(loader->arena, &shader->exclusions, exclusion);
    }
}

static void read_name(struct loader *loader, const struct node *node, struct shader *shader)
{
    const char *rest = document_text(&loader->document, node, "'name'");
    shader->line = document_line(node);
    while (rest[0] != '\0' && loader->document.error == NULL) {
        struct name_part part = {{rest, strcspn(rest, "{}")}, NULL};
        rest += part.text.size;
        document_charge(&loader->document, node, 4 * sizeof part);
        const char *closing = strchr(rest, '}');
        if (rest[0] == '{' && closing != NULL) {
            const char *name =
                arena_copy(loader->arena, (struct slice){rest + 1, (size_t)(closing - rest) - 1})
                    .data;
            part.axis = find_axis(loader, shader, name, node, "the name");
            rest = closing + 1;
        } else if (rest[0] != '\0') {
            document_fail(&loader->document, node, "the name has a '%c' without its partner",
                          rest[0]);
        }
        VEC_PUSH(loader->arena, &shader->name, part);
    }
}

static void make_default_name(struct loader *loader, struct shader *shader)
{
    const char *file = path_name(shader->source);
    const char *dot = strrchr(file, '.');
    VEC_PUSH(loader->arena, &shader->name,
             (struct name_part){{file, dot != NULL ? (size_t)(dot - file) : strlen(file)}, NULL});
    for (size_t i = 0; i < shader->axes.count; i++)
        VEC_PUSH(loader->arena, &shader->name,
                 (struct name_part){SLICE("_"), &shader->axes.items[i]});
}

static const char *read_path(struct loader *loader, const struct node *node, const char *what)
{
    const char *path =
        path_resolve(loader->arena, loader->folder, document_text(&loader->document, node, what));
    if (loader->document.error != NULL)
        return path;
    const struct seen_path *seen_path = sources_look(loader->sources, path, false);
    if (seen_path->source == NULL)
        document_fail(&loader->document, node, "cannot read %s %s: %s", what, path,
                      sources_explain(seen_path));
    /* A real compiler would take such a name for an option. */
    return path[0] == '-' ? arena_printf(loader->arena, "./%s", path) : path;
}

static struct shader read_shader(struct loader *loader, const struct node *entry)
{
    static const char *const keys[] = {"source",   "name", "defines", "flags",
                                       "requires", "axes", "exclude", NULL};
    const struct members members = document_record(&loader->document, entry, "a shader", keys);
    if (document_is_null(members_find(&members, "source")))
        document_fail(&loader->document, entry, "the shader has no 'source'");
    struct shader shader = {.line = document_line(entry)};
    document_charge(&loader->document, entry, 2 * sizeof shader + strlen(loader->folder));
    shader.source = read_path(loader, members_find(&members, "source"), "the source");
    shader.attributes = read_attributes(loader, &members);
    read_axes(loader, members_find(&members, "axes"), entry, &shader);
    read_exclusions(loader, members_find(&members, "exclude"), &shader);
    if (members_find(&members, "name") != NULL)
        read_name(loader, members_find(&members, "name"), &shader);
    else
        make_default_name(loader, &shader);
    return shader;
}

static void read_root(struct loader *loader, const struct node *root)
{
    static const char *const keys[] = {"flags", "defines", "features", "shaders", NULL};
    struct document *document = &loader->document;
    const struct members members = document_record(document, root, "the manifest", keys);
    const struct members features =
        document_map(document, members_find(&members, "features"), "'features'");
    for (size_t i = 0; i < features.count; i++) {
        const struct member *member = &features.items[i];
        const char *probe = document_text(document, member->value, "a feature's probe");
        if (!probe_is_extension(probe))
            probe = read_path(loader, member->value, "the probe shader");
        VEC_PUSH(loader->arena, &loader->manifest->features,
                 (struct feature){member->name, probe, document_line(member->key)});
    }
    for (size_t i = 0; i < features.count; i++)
        table_put(&loader->features, slice_of(features.items[i].name),
                  &loader->manifest->features.items[i]);
    loader->manifest->attributes = read_attributes(loader, &members);
    if (members_find(&members, "shaders") == NULL)
        document_fail(document, root, "the manifest has no 'shaders'");
    const struct nodes shaders =
        document_list(document, members_find(&members, "shaders"), "'shaders'");
    for (size_t i = 0; i < shaders.count && document->error == NULL; i++)
        VEC_PUSH(loader->arena, &loader->manifest->shaders, read_shader(loader, shaders.items[i]));
}

const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path)
{
    *manifest = (struct manifest){.path = path};
    const struct seen_path *seen_path = sources_look(sources, path, true);
    if (seen_path->source == NULL)
        return arena_printf(arena, "shaderd: cannot read the manifest %s: %s", path,
                            sources_explain(seen_path));
    struct loader loader = {.manifest = manifest,
                            .arena = arena,
                            .sources = sources,
                            .folder = path_folder(arena, path)};
    read_root(&loader,
              document_init(&loader.document, arena, path, seen_path->source->content.bytes));
    table_close(&loader.features);
    table_close(&loader.axes);
    table_close(&loader.choices);
    return loader.document.error;
}
