/* Reads one entry of 'shaders'. */
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/names.h"

/* Reads the parts that depend on the shader's choices, and adds the shader to the manifest. */
static void add_shader(struct loader *loader, const struct node *entry,
                       const struct members *members, struct shader shader)
{
    loader->variant_count += (uint64_t)shader.combination_count * shader.files.count;
    if (loader->variant_count > MANIFEST_MAX_VARIANTS)
        document_fail(
            &loader->document, entry,
            "the manifest has more than the limit of 1,000,000 variants, before exclusions");
    document_charge(&loader->document, entry, 2 * sizeof shader);
    exclusions_read(loader, members_find(members, "exclude"), &shader);
    rules_read(loader, members_find(members, "when"), &shader, &shader.rules);
    VEC_PUSH(loader->arena, &loader->manifest->shaders, shader);
}

/*
 * A glob may also match Slang files that are only imported, so a file from a glob is skipped if it
 * has no entry point.
 */
static void add_shader_for_each_file(struct loader *loader, const struct node *entry,
                                     const struct members *members, const struct shader *whole,
                                     size_t entry_axis)
{
    struct document *document = &loader->document;
    const size_t earlier_count = loader->manifest->shaders.count;
    for (size_t i = 0; i < whole->files.count && document->error == NULL; i++) {
        struct source_file *file = &whole->files.items[i];
        if (file->has_axes) {
            document_fail(document, file->node,
                          "a source with {AXIS} cannot have an axis of " ENTRY_POINTS);
            return;
        }
        const struct shader shader = axes_take_entry_points(loader, whole, entry_axis, file);
        const bool is_last_chance =
            i + 1 == whole->files.count && loader->manifest->shaders.count == earlier_count;
        if (shader.combination_count > 0)
            add_shader(loader, entry, members, shader);
        else if (!file->is_from_glob || is_last_chance)
            document_fail(document, file->node, "%s has no function with [shader(\"STAGE\")]",
                          file->path);
    }
}

void shader_read(struct loader *loader, const struct node *entry)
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
    loader->compiler = shader.compiler = attributes_read_compiler(
        loader, members_find(&members, "compiler"), loader->manifest->compiler);
    loader->manifest->uses[shader.compiler->dialect] = true;
    shader.attributes = attributes_read(loader, &members);
    const size_t entry_axis = axes_read(loader, members_find(&members, "axes"), &shader);
    shader_sources_read(loader, &sources, &shader);
    if (shader.name != NULL)
        name_check_template(document, &shader, shader.name, "name");
    if (shader.id != NULL)
        name_check_id(document, &shader);
    if (entry_axis < shader.axes.count)
        add_shader_for_each_file(loader, entry, &members, &shader, entry_axis);
    else
        add_shader(loader, entry, &members, shader);
}
