#include "client/compilers/slang/lookup.h"

#include "client/compilers/slang/precompiled.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/slang_request.h"

#include <string.h>

/*
 * Slang's library looks for its standard modules beside itself. These are the library's usual
 * folders, relative to the program's folder.
 */
static const char *const library_folders[] = {".", "../lib", "../lib64"};

struct slang_lookup slang_lookup_start(struct candidate_search *search)
{
    struct request *request = search->request;
    const size_t count = slang_request_user_folder_count(request);
    const struct strings user_folders = strings_over(request->include_dirs.items, count);
    request->include_dirs = (struct strings){0};
    strings_extend(search->arena, &request->include_dirs, &user_folders);
    const char *program = file_real_path(search->arena, request->toolchain.path);
    VEC_PUSH(search->arena, &request->include_dirs,
             path_folder(search->arena, program != NULL ? program : request->toolchain.path));
    return (struct slang_lookup){.search = search, .user_folder_count = count};
}

const struct slang_scan *slang_lookup_scan(const struct slang_lookup *lookup, size_t found_index)
{
    struct sources *sources = lookup->search->sources;
    struct source *source = lookup->search->found.items[found_index].source;
    const struct scan **kept = &source->other_scans[DIALECT_SLANG];
    if (*kept == NULL) {
        struct slang_scan *scan = ARENA_NEW(&sources->arena, struct slang_scan, 1);
        const struct slice bytes = source->content.bytes;
        *scan = slang_is_precompiled(bytes) ? slang_precompiled_scan(&sources->arena, bytes)
                                            : slang_scan_text(&sources->arena, bytes);
        *kept = &scan->common;
    }
    return (const struct slang_scan *)*kept;
}

/* slangc searches the folder of its own executable before the -I folders. */
static bool try_search_path(struct slang_lookup *lookup, const char *name)
{
    bool is_found = candidate_try_in_folder(lookup->search, lookup->user_folder_count, name);
    for (size_t i = 0; i < lookup->user_folder_count && !is_found; i++)
        is_found = candidate_try_in_folder(lookup->search, i, name);
    return is_found;
}

static bool try_everywhere(struct slang_lookup *lookup, size_t found_index, const char *name)
{
    const bool is_beside = found_index == SLANG_ON_COMMAND_LINE
                               ? candidate_try_path(lookup->search, name)
                               : candidate_try_beside(lookup->search, found_index, name);
    return is_beside || try_search_path(lookup, name);
}

static void add_standard_folders(struct slang_lookup *lookup)
{
    struct arena *arena = lookup->search->arena;
    struct strings *folders = &lookup->search->request->include_dirs;
    for (size_t i = 0; i < COUNT_OF(library_folders); i++) {
        const char *parent =
            path_normalize(arena, path_resolve(arena, folders->items[lookup->user_folder_count],
                                               library_folders[i]));
        struct strings names = file_list(arena, parent);
        strings_sort_unique(&names);
        for (size_t j = 0; j < names.count; j++) {
            if (text_after(names.items[j], SLANG_STANDARD_FOLDER) != NULL)
                VEC_PUSH(arena, folders, path_resolve(arena, parent, names.items[j]));
        }
    }
    lookup->has_standard_folders = true;
}

static void try_standard_module(struct slang_lookup *lookup, const char *module)
{
    struct request *request = lookup->search->request;
    if (!lookup->has_standard_folders)
        add_standard_folders(lookup);
    const size_t first = lookup->user_folder_count + 1;
    /*
     * If no folder of standard modules was found, Slang's library may be in an unusual place, with
     * standard modules that this search cannot see.
     */
    request->is_scan_partial |= request->include_dirs.count == first;
    const char *name = arena_printf(lookup->search->arena, "%s." SLANG_MODULE_EXTENSION, module);
    for (size_t i = first; i < request->include_dirs.count; i++)
        candidate_try_in_folder(lookup->search, i, name);
}

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) &&
           text_equal_any_case(text + strlen(text) - strlen(ending), ending);
}

/*
 * Tries a module's file name as a precompiled module (for an import), as a source, and as a
 * literate source (.md). Returns whether either kind of source was found.
 */
static bool try_forms(struct slang_lookup *lookup, size_t found_index,
                      enum slang_reference_kind kind, const char *file_name)
{
    struct arena *arena = lookup->search->arena;
    if (kind == SLANG_IMPORT) {
        const char *ending = ends_with(file_name, ".slang") ? "slang" : "slang.md";
        try_everywhere(lookup, found_index,
                       arena_printf(arena, "%.*s" SLANG_MODULE_EXTENSION,
                                    (int)(strlen(file_name) - strlen(ending)), file_name));
    }
    return try_everywhere(lookup, found_index, file_name) ||
           try_everywhere(lookup, found_index, arena_printf(arena, "%s.md", file_name));
}

/*
 * Tries every file that could hold the module. The search does not stop at a precompiled module,
 * because the compiler may be unable to load it. A name with "_" is always tried with "-" as well,
 * because releases of Slang try the two spellings in different orders.
 */
static void try_module(struct slang_lookup *lookup, size_t found_index,
                       enum slang_reference_kind kind, const char *module)
{
    struct arena *arena = lookup->search->arena;
    const bool has_extension = ends_with(module, ".slang") || ends_with(module, ".slang.md");
    const char *file_name = has_extension ? module : arena_printf(arena, "%s.slang", module);
    bool has_source = try_forms(lookup, found_index, kind, file_name);
    if (!has_extension && strchr(module, '_') != NULL)
        has_source |=
            try_forms(lookup, found_index, kind,
                      arena_replace(arena, slice_of(file_name), SLICE("_"), SLICE("-")).data);
    if (!has_source && kind == SLANG_IMPORT && !text_equal(module, "glsl"))
        try_standard_module(lookup, module);
}

/*
 * Tries a source that a precompiled module was made from. The compiler also looks for it in the
 * folder of the module's first dependency, which is the module's own source.
 */
static void try_dependency(struct slang_lookup *lookup, size_t found_index, const char *name)
{
    struct candidate_search *search = lookup->search;
    if (try_everywhere(lookup, found_index, name))
        return;
    const char *first = slang_lookup_scan(lookup, found_index)->references.items[0].name;
    try_everywhere(lookup, found_index,
                   path_resolve(search->arena, path_folder(search->arena, first), name));
}

void slang_lookup_try(struct slang_lookup *lookup, size_t found_index,
                      struct slang_reference reference)
{
    struct candidate_search *search = lookup->search;
    /* Slang treats a backslash as a separator on every system. */
    const char *name =
        arena_replace(search->arena, slice_of(reference.name), SLICE("\\"), SLICE("/")).data;
    if (strstr(name, "//") != NULL)
        search->request->uncached = "an include has two slashes in a row";
    switch (reference.kind) {
    case SLANG_QUOTED_INCLUDE:
        try_everywhere(lookup, found_index, name);
        break;
    case SLANG_ANGLED_INCLUDE:
        /* Older releases of Slang look for <name> beside the including file too. */
        candidate_try_beside(search, found_index, name);
        try_search_path(lookup, name);
        break;
    case SLANG_MODULE_PART:
    case SLANG_IMPORT:
        try_module(lookup, found_index, reference.kind, name);
        break;
    case SLANG_DEPENDENCY:
        try_dependency(lookup, found_index, name);
        break;
    }
}
