/* Reads the flags, defines, steps, requirements and validation that any part of a manifest may
 * have. */
#include "client/compilers/flags.h"
#include "client/sets/manifest/loader.h"
#include "client/variant/dialect_names.h"

#include <ctype.h>
#include <string.h>

const char *attributes_check_macro_name(struct arena *arena, const char *name)
{
    size_t size = 0;
    while (isalnum((unsigned char)name[size]) || name[size] == '_')
        size++;
    const bool has_parameters =
        name[size] == '(' && name[strlen(name) - 1] == ')' && strchr(name, '=') == NULL;
    if (size > 0 && !isdigit((unsigned char)name[0]) && (name[size] == '\0' || has_parameters) &&
        text_after(name, "GL_") == NULL)
        return NULL;
    return arena_printf(arena, "'%s' cannot be the name of a define", name);
}

void attributes_count_text(struct attributes *attributes, const char *text)
{
    attributes->size += strlen(text) + 1;
    for (const char *at = text; (at = strchr(at, '{')) != NULL; at++)
        attributes->brace_count++;
}

void attributes_check_defines(struct loader *loader, struct attributes *attributes)
{
    struct document *document = &loader->document;
    for (size_t i = 0; i < attributes->defines.count && document->error == NULL; i++) {
        const struct member *define = &attributes->defines.items[i];
        /* A name with {AXIS} is checked later, once it has been expanded for a variant. */
        const char *problem = strchr(define->name, '{') == NULL
                                  ? attributes_check_macro_name(loader->arena, define->name)
                                  : NULL;
        if (problem != NULL)
            document_fail(document, define->key, "%s", problem);
        attributes_count_text(attributes, define->name);
        attributes_count_text(attributes,
                              document_text(document, define->value, "a define's value"));
    }
}

static void read_flags(struct loader *loader, const struct node *node,
                       struct attributes *attributes)
{
    struct document *document = &loader->document;
    struct arena scratch = {0};
    struct strings words = {0};
    attributes->flags = document_list(document, node, "'flags'");
    for (size_t i = 0; i < attributes->flags.count; i++) {
        VEC_PUSH(&scratch, &words, document_text(document, attributes->flags.items[i], "a flag"));
        attributes_count_text(attributes, words.items[i]);
    }
    /*
     * If any flag has a brace, the flags are checked later, once they are expanded for a variant.
     */
    for (size_t i = 0; i < words.count && attributes->brace_count == 0 && document->error == NULL;
         i++) {
        const struct node *first = attributes->flags.items[i];
        struct compile_flags flags = {.compiler = loader->compiler};
        const char *problem =
            compile_flags_take(&flags, &scratch, loader->sources, first->place.folder, &words, &i);
        if (problem != NULL)
            document_fail(document, first, "%s", problem);
        if (loader->first_flag == NULL && flags.others.count > 0)
            loader->first_flag = first;
    }
    arena_close(&scratch);
}

struct feature_tests attributes_read_feature_tests(struct loader *loader, const struct node *node,
                                                   const char *what)
{
    struct document *document = &loader->document;
    const struct nodes names = document_one_or_more(document, node, what);
    struct feature_tests tests = {0};
    for (size_t i = 0; i < names.count && document->error == NULL; i++) {
        const char *name = document_text(document, names.items[i], "a feature");
        const struct feature *feature = table_get(&loader->features, slice_of(name));
        struct feature_test test = {.wants_missing = feature == NULL && name[0] == '!'};
        if (test.wants_missing)
            feature = table_get(&loader->features, slice_of(++name));
        if (feature != NULL)
            test.feature = (size_t)(feature - loader->manifest->features.items);
        else if (name[0] == '\0')
            document_fail(document, names.items[i], "a feature has no name");
        else
            document_fail(
                document, names.items[i], "%s",
                manifest_find_feature(loader->manifest, loader->arena, name, &test.feature));
        VEC_PUSH(loader->arena, &tests, test);
    }
    return tests;
}

static enum validation read_validation(struct document *document, const struct node *node)
{
    if (node == NULL)
        return VALIDATION_UNSET;
    const char *mode = document_text(document, node, "'validate'");
    if (text_equal(mode, "off") || text_equal(mode, "false"))
        return VALIDATION_OFF;
    if (!text_equal(mode, "strict") && !text_equal(mode, "true"))
        document_fail(document, node, "'validate' is 'strict' or 'off', and not '%s'", mode);
    return VALIDATION_STRICT;
}

const struct compiler *attributes_read_compiler(struct loader *loader, const struct node *node,
                                                const struct compiler *fallback)
{
    if (node == NULL)
        return fallback;
    const struct compiler *compiler = fallback;
    const char *name = document_text(&loader->document, node, "'compiler'");
    const char *problem = dialect_names_find_compiler(loader->arena, name, &compiler);
    if (problem != NULL)
        document_fail(&loader->document, node, "%s; --toolchain takes a path", problem);
    return compiler;
}

struct attributes attributes_read(struct loader *loader, const struct members *members)
{
    struct document *document = &loader->document;
    struct attributes attributes = {0};
    read_flags(loader, members_find(members, "flags"), &attributes);
    attributes.defines = document_map(document, members_find(members, "defines"), "'defines'");
    attributes_check_defines(loader, &attributes);
    steps_read(loader, members_find(members, "then"), &attributes);
    attributes.requires =
        attributes_read_feature_tests(loader, members_find(members, "requires"), "'requires'");
    attributes.size += attributes.requires.count * sizeof(struct feature_test);
    attributes.validation = read_validation(document, members_find(members, "validate"));
    return attributes;
}
