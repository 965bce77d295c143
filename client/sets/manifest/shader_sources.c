/* Reads a shader's 'source': its files, its globs, and the exceptions from them. */
#include "client/sets/manifest/glob.h"
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/template.h"
#include "proto/base/path.h"

#include <string.h>

enum { MAX_GLOB_SIZE = 1000 }; /* limits recursion, which is one level for each part of the glob */

struct source_reader {
    struct loader *loader;
    struct shader *shader;
    struct source_filter exceptions;
    bool *has_excepted; /* for each exception, whether it has matched a file */
};

static bool check_glob_size(struct loader *loader, const struct node *node)
{
    if (node->text.size > MAX_GLOB_SIZE && glob_has_wildcard(node->text.data))
        document_fail(&loader->document, node, "the glob is longer than the limit of 1,000 bytes");
    return loader->document.error == NULL;
}

/* !PATH is an exception, unless a file exists whose name really starts with the "!". */
static bool is_exception(struct loader *loader, const struct node *node)
{
    const char *path = NULL;
    return node->kind == NODE_TEXT && node->text.data[0] == '!' &&
           manifest_find_file(loader->sources, loader->arena, &node->place, node->text.data,
                              &path) != NULL;
}

struct source_test source_test_read(struct loader *loader, const struct node *node)
{
    struct source_test test = {.node = node, .is_exception = is_exception(loader, node)};
    const char *pattern = document_text(&loader->document, node, "the source");
    if (loader->document.error == NULL && pattern[test.is_exception] == '\0')
        document_fail(&loader->document, node, "%s",
                      test.is_exception ? "the exception names no file" : "the source is empty");
    const char *folder =
        path_resolve(loader->arena, loader->manifest->working_folder, node->place.folder);
    document_charge(&loader->document, node, 4 * (sizeof test + strlen(folder)));
    test.glob = source_glob_make(loader->arena, folder,
                                 check_glob_size(loader, node) ? pattern + test.is_exception : "");
    return test;
}

/* Returns whether the file matches an exception whose index is `first` or higher. */
static bool is_excepted(struct source_reader *reader, const struct source_file *file, size_t first)
{
    bool is_found = false;
    for (size_t i = first; i < reader->exceptions.count; i++) {
        const bool matches =
            source_glob_matches(&reader->exceptions.items[i].glob, file->full_path);
        reader->has_excepted[i] |= matches;
        is_found |= matches;
    }
    document_charge(&reader->loader->document, file->node, reader->exceptions.count);
    return is_found;
}

static struct source_file make_file(struct loader *loader, const struct node *node,
                                    const char *name)
{
    const char *path = path_resolve(loader->arena, node->place.folder, name);
    return (struct source_file){
        .full_path = source_glob_path(loader->arena, loader->manifest->working_folder, path),
        .subfolder = "",
        .node = node,
    };
}

static void add_matches(struct source_reader *reader, const struct node *node)
{
    struct loader *loader = reader->loader;
    struct arena *arena = loader->arena;
    const struct glob glob = glob_find(arena, loader->sources, node->place.folder, node->text.data);
    strings_extend(arena, &loader->manifest->inputs, &glob.folders);
    if (glob.is_abandoned)
        document_fail(&loader->document, node,
                      "the glob leads to more than the limit of 64 MiB of paths; do links join its "
                      "folders to each other?");
    if (glob.matches.count == 0)
        document_fail(&loader->document, node, "no file matches the source %s",
                      path_resolve(arena, node->place.folder, node->text.data));
    document_charge(&loader->document, node, glob.work);
    for (size_t i = 0; i < glob.matches.count && loader->document.error == NULL; i++) {
        const char *name = glob.matches.items[i];
        const char *below = name + glob.fixed_size;
        struct source_file file = make_file(loader, node, name);
        if (is_excepted(reader, &file, 0))
            continue;
        file.is_from_glob = true;
        file.subfolder =
            arena_copy(arena, (struct slice){below, (size_t)(path_name(below) - below)}).data;
        const char *problem =
            manifest_find_file(loader->sources, arena, &node->place, name, &file.path);
        if (problem != NULL)
            document_fail(&loader->document, node, "cannot read the source %s", problem);
        VEC_PUSH(arena, &reader->shader->files, file);
    }
    reader->shader->names_many_files = true;
}

static bool names_an_axis(const struct shader *shader, const char *text)
{
    for (struct slice before, name; template_next(&text, &before, &name);) {
        if (template_put_label(NULL, shader, 0, name))
            return true;
    }
    return false;
}

/*
 * If a file with exactly this name exists, its braces and wildcards are literal. A file that is
 * named without a glob is removed only by the exceptions listed after it, which start at the index
 * `next_exception`.
 */
static void add_source(struct source_reader *reader, const struct node *node, size_t next_exception)
{
    struct loader *loader = reader->loader;
    struct document *document = &loader->document;
    const char *name = document_text(document, node, "the source");
    if (!document_charge(document, node,
                         4 * sizeof(struct source_file) + strlen(node->place.folder)))
        return;
    struct source_file file = make_file(loader, node, name);
    const char *problem =
        manifest_find_file(loader->sources, loader->arena, &node->place, name, &file.path);
    file.has_axes = problem != NULL && names_an_axis(reader->shader, name);
    if (problem == NULL || (file.has_axes && strpbrk(name, "*?") == NULL)) {
        if (file.has_axes || !is_excepted(reader, &file, next_exception))
            VEC_PUSH(loader->arena, &reader->shader->files, file);
    } else if (file.has_axes) {
        document_fail(document, node, "a source cannot have both {AXIS} and a wildcard");
    } else if (!glob_has_wildcard(name)) {
        document_fail(document, node, "cannot read the source %s", problem);
    } else if (check_glob_size(loader, node)) {
        add_matches(reader, node);
    }
}

/*
 * Warns of each exception without wildcards that names no file, since it may be mistyped. It is not
 * an error, because deleting an excepted file must not fail the build.
 */
static void warn_of_idle_exceptions(struct source_reader *reader)
{
    struct loader *loader = reader->loader;
    for (size_t i = 0; i < reader->exceptions.count; i++) {
        const struct source_test *exception = &reader->exceptions.items[i];
        if (reader->has_excepted[i] || exception->glob.rest != NULL ||
            stamp_kind(stamp_of_path(exception->glob.whole)) != FILE_ABSENT)
            continue;
        const char *warning = arena_printf(
            loader->arena, "warning: the exception '%s' names no file", exception->node->text.data);
        VEC_PUSH(loader->arena, &loader->manifest->warnings,
                 place_describe(&exception->node->place, loader->arena, warning));
    }
}

void shader_sources_read(struct loader *loader, const struct nodes *entries, struct shader *shader)
{
    struct source_reader reader = {.loader = loader, .shader = shader};
    for (size_t i = 0; i < entries->count && loader->document.error == NULL; i++) {
        if (is_exception(loader, entries->items[i]))
            VEC_PUSH(loader->arena, &reader.exceptions,
                     source_test_read(loader, entries->items[i]));
    }
    reader.has_excepted = ARENA_NEW(loader->arena, bool, reader.exceptions.count);
    size_t next_exception = 0;
    for (size_t i = 0; i < entries->count && loader->document.error == NULL; i++) {
        if (is_exception(loader, entries->items[i]))
            next_exception++;
        else
            add_source(&reader, entries->items[i], next_exception);
    }
    if (shader->files.count == 0 && reader.exceptions.count > 0)
        document_fail(&loader->document, reader.exceptions.items[0].node, "%s",
                      reader.exceptions.count == entries->count
                          ? "'source' has only exceptions; add the glob that they apply to"
                          : "the exceptions leave no source");
    shader->exceptions = reader.exceptions;
    warn_of_idle_exceptions(&reader);
}
