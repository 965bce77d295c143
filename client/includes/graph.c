#include "client/includes/graph.h"

#include "proto/base/mem.h"
#include "proto/include_trace.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_FILES = 50000,
    /* The cost of following every chain of includes is estimated in bytes of memory. */
    COST_PER_FOLDER = 64,
    MAX_COST = 24 << 20,
    MAX_SKIPPED_LOOKUPS = 100000,
};

struct folder {
    uint32_t number;
    const char *spelling;
};

/*
 * The folders in which a file's quoted includes are looked for before the -I folders. The file's
 * own folder comes first, and then those of the files that include it.
 */
struct folders {
    VEC_FIELDS(struct folder);
};

/*
 * glslang looks for an include in the folders of all the files that led to it, so what it finds can
 * depend on the chain of includes up to that point. There can be exponentially many chains.
 */
enum search {
    SEARCH_OWN_FOLDER, /* glslc's rule */
    SEARCH_EVERY_CHAIN,
    /*
     * The fallback when there are too many chains. It skips the folders of the files in between, so
     * it is exact only if none of those folders holds an included name.
     */
    SEARCH_OWN_AND_SOURCE_FOLDER,
};

struct builder {
    enum search search;
    struct request *request;
    struct arena *arena;
    struct sources *sources;
    VEC(struct folders) folders_of_file;
    struct table folder_numbers; /* of uint32_t */
    struct table file_numbers;   /* of uint32_t */
    struct table counted;        /* the sources whose bytes `size` includes */
    struct folders all_folders;  /* by number */
    size_t size;
    size_t cost;
    const char *refusal;
};

struct source *graph_source(const struct request *request, size_t file)
{
    return CONTAINER_OF(request->files.items[file].content, struct source, content);
}

/* Returns the key's number. Keys are numbered from 0, in the order in which they are first seen. */
static uint32_t number_of(struct builder *builder, struct table *numbers, struct slice key)
{
    uint32_t *number = table_get(numbers, key);
    if (number == NULL) {
        number = ARENA_NEW(builder->arena, uint32_t, 1);
        *number = (uint32_t)numbers->count;
        table_put(numbers, key, number);
    }
    return *number;
}

static struct folder folder_of(struct builder *builder, const char *spelling)
{
    const char *folder = spelling_folder(builder->arena, builder->request->dialect, spelling);
    const struct file_id id = sources_folder_id(builder->sources, folder);
    /*
     * The spelling "" gets a number of its own. An include with an absolute name is found when it
     * is joined to "", but not when it is joined to another spelling of the working folder.
     */
    const uint64_t key[] = {id.device, id.inode, folder[0] == '\0'};
    const struct folder found = {number_of(builder, &builder->folder_numbers, SLICE_OVER(key)),
                                 folder};
    if (builder->search == SEARCH_OWN_AND_SOURCE_FOLDER &&
        found.number == builder->all_folders.count)
        VEC_PUSH(builder->arena, &builder->all_folders, found);
    return found;
}

/*
 * Adds a file to the request, and returns its index. Two paths to the same source share an index
 * only if each of the source's includes would resolve the same way from both.
 */
static uint32_t add_file(struct builder *builder, struct source *source, const char *spelling,
                         struct folders above)
{
    struct request *request = builder->request;
    struct folders folders = {0};
    VEC_PUSH(builder->arena, &folders, folder_of(builder, spelling));
    if (builder->search == SEARCH_OWN_AND_SOURCE_FOLDER && builder->all_folders.count > 0)
        above = (struct folders){builder->all_folders.items, 1, 1};
    for (size_t i = 0; builder->search != SEARCH_OWN_FOLDER && i < above.count; i++) {
        if (above.items[i].number != folders.items[0].number)
            VEC_PUSH(builder->arena, &folders, above.items[i]);
    }
    uintptr_t *key = ARENA_NEW(builder->arena, uintptr_t, folders.count + 1);
    for (size_t i = 0; i < folders.count; i++)
        key[i] = folders.items[i].number;
    key[folders.count] = (uintptr_t)source;
    const uint32_t file =
        number_of(builder, &builder->file_numbers,
                  (struct slice){(const char *)key, (folders.count + 1) * sizeof *key});
    if (file < request->files.count)
        return file;

    VEC_PUSH(builder->arena, &request->files,
             (struct request_file){.content = &source->content, .folder = folders.items[0].number});
    VEC_PUSH(builder->arena, &builder->folders_of_file, folders);
    if (table_add(&builder->counted, SLICE_OVER(key[folders.count])))
        builder->size += source->content.bytes.size;
    if (builder->size > LIMIT_REQUEST_SIZE)
        builder->refusal = SOURCES_TOO_LARGE;
    else if (request->files.count > MAX_FILES)
        builder->refusal = "the source could include more than the limit of 50000 files";
    return file;
}

enum attempt { ATTEMPT_NOTHING, ATTEMPT_FOUND, ATTEMPT_UNREAD };

static enum attempt try_folder(struct builder *builder, struct folders above, const char *folder,
                               const struct directive *directive, uint32_t *file)
{
    const char *path =
        spelling_join(builder->arena, builder->request->dialect, folder, directive->name);
    const struct seen_path *seen_path = sources_look(builder->sources, path, directive->was_missed);
    if (seen_path->error == EFBIG)
        builder->refusal = arena_printf(builder->arena, SOURCES_TOO_LARGE ": %s", path);
    /* A real compiler also stops searching if it finds a folder with the include's name. */
    const bool ends_search =
        seen_path->error == 0 || (seen_path->error == EISDIR && !directive->was_missed);
    if (seen_path->source == NULL)
        return ends_search ? ATTEMPT_UNREAD : ATTEMPT_NOTHING;
    *file = add_file(builder, seen_path->source, path, above);
    return ATTEMPT_FOUND;
}

static void resolve(struct builder *builder, uint32_t includer, const struct directive *directive)
{
    struct request *request = builder->request;
    const struct folders folders = builder->folders_of_file.items[includer];
    struct include include = {.name = directive->name, .is_angled = directive->is_angled};
    for (size_t i = 1; i < folders.count; i++)
        builder->cost += COST_PER_FOLDER + strlen(folders.items[i].spelling);
    enum attempt attempt = ATTEMPT_NOTHING;
    for (size_t i = 0; !directive->is_angled && attempt == ATTEMPT_NOTHING && i < folders.count;
         i++) {
        attempt = try_folder(builder, folders, folders.items[i].spelling, directive, &include.file);
        include.origin = INCLUDE_FROM_FOLDER;
        include.base = folders.items[i].number;
    }
    for (uint32_t i = 0; attempt == ATTEMPT_NOTHING && i < request->include_dirs.count; i++) {
        attempt =
            try_folder(builder, folders, request->include_dirs.items[i], directive, &include.file);
        include.origin = INCLUDE_FROM_SEARCH_PATH;
        include.base = i;
    }
    if (attempt == ATTEMPT_NOTHING)
        include = (struct include){directive->name, directive->is_angled, INCLUDE_MISSING, 0, 0};
    /* A pipe or a device is read only once the compiler has asked for it. */
    if (attempt != ATTEMPT_UNREAD)
        VEC_PUSH(builder->arena, &request->files.items[includer].includes, include);
    if ((attempt == ATTEMPT_UNREAD || directive->was_missed) && request->uncached == NULL)
        request->uncached = "an include could not be scanned";
}

static bool has_too_many_chains(const struct builder *builder)
{
    return builder->search == SEARCH_EVERY_CHAIN &&
           (builder->cost > MAX_COST || builder->request->files.count > MAX_FILES);
}

static void add_all_files(struct builder *builder, struct source *source)
{
    struct request *request = builder->request;
    request->files.count = 0;
    add_file(builder, source, request->source_name, (struct folders){0});
    for (uint32_t file = 0; file < builder->folders_of_file.count; file++) {
        const struct scan *scan = &graph_source(request, file)->scan;
        for (size_t i = 0; i < scan->directives.count && builder->refusal == NULL &&
                           !has_too_many_chains(builder);
             i++)
            resolve(builder, file, &scan->directives.items[i]);
    }
    table_close(&builder->folder_numbers);
    table_close(&builder->file_numbers);
    table_close(&builder->counted);
}

/* Returns the names of the headers' quoted includes that were not found beside the header. */
static struct strings names_found_elsewhere(const struct builder *builder)
{
    struct strings names = {0};
    for (size_t i = 0; i < builder->request->files.count; i++) {
        const struct request_file *file = &builder->request->files.items[i];
        for (size_t j = 0; i > 0 && j < file->includes.count; j++) {
            const struct include *include = &file->includes.items[j];
            if (!include->is_angled &&
                (include->origin != INCLUDE_FROM_FOLDER || include->base != file->folder))
                VEC_PUSH(builder->arena, &names, include->name);
        }
    }
    strings_sort_unique(&names);
    return names;
}

/*
 * Returns whether a folder that the search left out may hold a name from names_found_elsewhere().
 */
static bool skipped_folder_may_match(struct builder *builder)
{
    const struct strings names = names_found_elsewhere(builder);
    if (names.count * builder->all_folders.count > MAX_SKIPPED_LOOKUPS)
        return true;
    for (size_t i = 1; i < builder->all_folders.count; i++) {
        for (size_t j = 0; j < names.count; j++) {
            const char *path =
                spelling_join(builder->arena, builder->request->dialect,
                              builder->all_folders.items[i].spelling, names.items[j]);
            if (stamp_kind(sources_look(builder->sources, path, false)->stamp) != FILE_ABSENT)
                return true;
        }
    }
    return false;
}

/*
 * For glslang, SEARCH_EVERY_CHAIN is tried first, because its graph is exact, and because the keys
 * in existing caches were made from that graph.
 */
const char *graph_build(struct request *request, struct arena *arena, struct sources *sources,
                        struct source *source)
{
    const struct builder blank = {.request = request, .arena = arena, .sources = sources};
    struct builder builder = blank;
    builder.search = dialect_rules(request->dialect)->searches_all_includers ? SEARCH_EVERY_CHAIN
                                                                             : SEARCH_OWN_FOLDER;
    add_all_files(&builder, source);
    if (!has_too_many_chains(&builder))
        return builder.refusal;

    builder = blank;
    builder.search = SEARCH_OWN_AND_SOURCE_FOLDER;
    add_all_files(&builder, source);
    if (builder.refusal == NULL && request->uncached == NULL && skipped_folder_may_match(&builder))
        request->uncached = "there are too many ways to an include";
    return builder.refusal;
}
