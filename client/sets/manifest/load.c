#include "client/sets/manifest/load.h"

#include "client/compilers/compilers.h"
#include "client/probes/probe.h"
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/names.h"
#include "client/sets/manifest/yaml_parse.h"

/*
 * The top-level maps of a manifest and of the files that it includes. Each file comes after the
 * files that it includes.
 */
struct roots {
    VEC_FIELDS(struct members);
    struct table seen; /* the included manifest files, so that each is read only once */
    const struct source *open[DOCUMENT_MAX_DEPTH];
    size_t depth;
};

static const char *read_path(struct loader *loader, const struct node *node, const char *what)
{
    const char *path = NULL;
    const char *problem = manifest_find_file(loader->sources, loader->arena, &node->place,
                                             document_text(&loader->document, node, what), &path);
    if (problem != NULL)
        document_fail(&loader->document, node, "cannot read %s %s", what, problem);
    return path;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DOCUMENT_MAX_DEPTH deep */
static void add_root(struct loader *loader, struct roots *roots, const char *path,
                     const struct source *source)
{
    static const char *const keys[] = {"compiler", "include",      "features", "shaders",
                                       "when",     ATTRIBUTE_KEYS, NULL};
    struct document *document = &loader->document;
    VEC_PUSH(loader->arena, &loader->manifest->inputs, path);
    const struct node *root = yaml_parse_file(document, path, source->content.bytes);
    const struct members members = document_record(document, root, "the manifest", keys);
    const struct nodes includes =
        document_one_or_more(document, members_find(&members, "include"), "'include'");
    if (roots->depth == 0 && includes.count == 0 && members_find(&members, "shaders") == NULL)
        document_fail(document, root, "the manifest has no 'shaders'");
    roots->open[roots->depth++] = source;
    for (size_t i = 0; i < includes.count && document->error == NULL; i++) {
        const struct node *node = includes.items[i];
        const char *other_path = read_path(loader, node, "the included manifest");
        const struct source *other = sources_look(loader->sources, other_path, false)->source;
        const uintptr_t key = (uintptr_t)other;
        for (size_t j = 0; j < roots->depth; j++) {
            if (roots->open[j] == other)
                document_fail(document, node, "the includes form a cycle through %s", other_path);
        }
        if (roots->depth == DOCUMENT_MAX_DEPTH)
            document_fail(document, node, "includes nest deeper than the limit of 32");
        if (document->error == NULL && other != NULL && table_add(&roots->seen, SLICE_OVER(key)))
            add_root(loader, roots, other_path, other);
    }
    roots->depth--;
    VEC_PUSH(loader->arena, roots, members);
}

static struct feature read_feature(struct loader *loader, const struct member *member)
{
    static const char *const keys[] = {"probe", "macro", NULL};
    struct document *document = &loader->document;
    struct feature feature = {.name = member->name, .probe = "", .place = member->key->place};
    const struct node *probe = member->value;
    if (probe->kind == NODE_MAP) {
        const struct members fields = document_record(document, probe, "a feature", keys);
        const struct node *macro = members_find(&fields, "macro");
        probe = members_find(&fields, "probe");
        feature.macro = macro != NULL ? document_text(document, macro, "'macro'") : NULL;
        if (macro != NULL && !name_is_identifier(feature.macro))
            document_fail(document, macro, "'%s' cannot be the name of a macro in C",
                          feature.macro);
    }
    if (probe == NULL) {
        document_fail(document, member->key, "the feature '%s' has no 'probe'", feature.name);
        return feature;
    }
    feature.probe = document_text(document, probe, "a feature's probe");
    if (!probe_is_extension(feature.probe))
        feature.probe = read_path(loader, probe, "the probe shader");
    return feature;
}

/* A feature that is named again keeps its index, and takes the later probe. */
static void read_features(struct loader *loader, const struct roots *roots)
{
    struct manifest *manifest = loader->manifest;
    struct members all = {0};
    for (size_t i = 0; i < roots->count; i++) {
        const struct members features = document_map(
            &loader->document, members_find(&roots->items[i], "features"), "'features'");
        for (size_t j = 0; j < features.count; j++)
            VEC_PUSH(loader->arena, &all, features.items[j]);
    }
    manifest->features.items = ARENA_NEW(loader->arena, struct feature, all.count);
    for (size_t i = 0; i < all.count; i++) {
        struct feature *feature = table_get(&loader->features, slice_of(all.items[i].name));
        if (feature == NULL)
            feature = &manifest->features.items[manifest->features.count++];
        *feature = read_feature(loader, &all.items[i]);
        table_put(&loader->features, slice_of(feature->name), feature);
    }
}

static bool is_named_by_a_shader(struct loader *loader, const struct roots *roots,
                                 const struct compiler *compiler)
{
    struct document *document = &loader->document;
    for (size_t i = 0; i < roots->count; i++) {
        const struct nodes shaders =
            document_list(document, members_find(&roots->items[i], "shaders"), "'shaders'");
        for (size_t j = 0; j < shaders.count; j++) {
            const struct members members = document_map(document, shaders.items[j], "a shader");
            if (attributes_read_compiler(loader, members_find(&members, "compiler"), NULL) ==
                compiler)
                return true;
        }
    }
    return false;
}

/*
 * Sets the manifest's default compiler. The top-level flags of all its files are combined, so the
 * files must agree on 'compiler'. If none names one, the default is the toolchain's kind of
 * compiler. But if a shader names that kind itself, the toolchain is taken to be for that shader
 * only, and the default is glslc.
 */
static void read_compiler(struct loader *loader, const struct roots *roots)
{
    struct manifest *manifest = loader->manifest;
    const struct compiler *named = NULL;
    for (size_t i = 0; i < roots->count; i++) {
        const struct node *node = members_find(&roots->items[i], "compiler");
        const struct compiler *earlier = named;
        named = attributes_read_compiler(loader, node, earlier);
        if (earlier != NULL && named != earlier)
            document_fail(&loader->document, node,
                          "'compiler' is '%s' here, but '%s' in an included manifest; set it in "
                          "each shader that differs",
                          node->text.data, dialect_rules(earlier->dialect)->manifest_name);
    }
    const struct compiler *glslc = compilers_for_dialect(DIALECT_GLSLC);
    if (named != NULL)
        manifest->compiler = named;
    else if (manifest->compiler != glslc && is_named_by_a_shader(loader, roots, manifest->compiler))
        manifest->compiler = glslc;
}

static void read_top_level(struct loader *loader, const struct members *root)
{
    struct manifest *manifest = loader->manifest;
    loader->compiler = manifest->compiler;
    const struct rule own = {.attributes = attributes_read(loader, root)};
    if (own.attributes.size > 0 || own.attributes.validation != VALIDATION_UNSET)
        VEC_PUSH(loader->arena, &manifest->shared, own);
    rules_read(loader, members_find(root, "when"), NULL, &manifest->shared);
}

static void read_shaders(struct loader *loader, const struct roots *roots)
{
    struct manifest *manifest = loader->manifest;
    const struct node *top_level_flag = loader->first_flag;
    for (size_t i = 0; i < roots->count; i++) {
        const struct nodes shaders = document_list(
            &loader->document, members_find(&roots->items[i], "shaders"), "'shaders'");
        for (size_t j = 0; j < shaders.count && loader->document.error == NULL; j++)
            shader_read(loader, shaders.items[j]);
    }
    manifest->uses[manifest->compiler->dialect] |= manifest->shaders.count == 0;
    if (top_level_flag != NULL && !manifest->uses[manifest->compiler->dialect])
        document_fail(&loader->document, top_level_flag,
                      "this flag is for %s, which no shader uses; set 'compiler' at the top level, "
                      "or move the flag into a shader",
                      dialect_rules(manifest->compiler->dialect)->manifest_name);
}

const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path, const struct compiler *compiler)
{
    *manifest = (struct manifest){
        .path = path, .working_folder = file_working_folder(arena), .compiler = compiler};
    const struct seen_path *seen = sources_look(sources, path, true);
    if (seen->source == NULL)
        return arena_printf(arena, "shaderd: cannot read the manifest %s: %s", path,
                            sources_explain(seen));
    struct loader loader = {
        .document = {.arena = arena}, .manifest = manifest, .arena = arena, .sources = sources};
    struct roots roots = {0};
    add_root(&loader, &roots, path, seen->source);
    read_compiler(&loader, &roots);
    read_features(&loader, &roots);
    for (size_t i = 0; i < roots.count; i++)
        read_top_level(&loader, &roots.items[i]);
    read_shaders(&loader, &roots);
    rules_check_matches(&loader);
    table_close(&loader.matched);
    table_close(&roots.seen);
    table_close(&loader.features);
    return loader.document.error;
}
