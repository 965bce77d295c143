#include "client/compilers/dxc/search.h"

#include "client/compilers/dxc/scan.h"
#include "proto/base/path.h"
#include "proto/dxc_options.h"

#include <string.h>

/*
 * Headers that include each other through ".." are reached by ever longer paths. Include guards
 * stop DXC, but the scan ignores guards. After this many paths to one file, the search stops
 * following that file, and sets `is_scan_partial`.
 */
enum { MAX_SPELLINGS = 8 };

/* A file whose directives are being followed. */
struct visit {
    size_t found_index;
    const struct scan *scan;
    size_t next_directive;
};

/* An include name that DXC may look for in the folder of any visited file. */
struct wandering_name {
    const char *name;
    size_t folders_tried;
};

struct walker {
    struct candidate_search *search;
    VEC(struct visit) stack;
    struct table spelling_counts; /* of size_t, by the address of a source */
    struct table seen_folders;
    struct table seen_names;
    VEC(size_t) folders; /* for each folder that holds a visited file, the index of one such file */
    VEC(struct wandering_name) names;
    VEC(struct directive) guesses;
};

static void push_scan(struct walker *walker, size_t found_index, const struct scan *scan)
{
    struct request *request = walker->search->request;
    request->is_scan_partial |= scan->is_doubtful;
    request->is_debug |= scan->reads_own_name;
    if (scan->reads_clock)
        request->uncached = "a source reads the clock";
    VEC_PUSH(walker->search->arena, &walker->stack, (struct visit){found_index, scan, 0});
}

static void push_file(struct walker *walker, size_t found_index)
{
    struct candidate_search *search = walker->search;
    const struct found_candidate found = search->found.items[found_index];
    const char *folder = arena_printf(search->arena, "%d %u %s", (int)found.candidate.origin,
                                      (unsigned)found.candidate.base,
                                      path_folder(search->arena, found.candidate.name));
    if (table_add(&walker->seen_folders, slice_of(folder)))
        VEC_PUSH(search->arena, &walker->folders, found_index);
    push_scan(walker, found_index,
              source_scan(search->sources, found.source, DIALECT_DXC, dxc_scan));
}

/*
 * Pushes the file that the last candidate_try_*() call added to `found`, if it added one.
 * `count_before` is the length of `found` before that call.
 */
static void push_if_new(struct walker *walker, size_t count_before)
{
    struct candidate_search *search = walker->search;
    if (search->found.count == count_before)
        return;
    const uintptr_t address = (uintptr_t)search->found.items[count_before].source;
    size_t *spellings = table_get(&walker->spelling_counts, SLICE_OVER(address));
    if (spellings == NULL) {
        spellings = ARENA_NEW(search->arena, size_t, 1);
        table_put(&walker->spelling_counts, SLICE_OVER(address), spellings);
    }
    if (++*spellings > MAX_SPELLINGS)
        search->request->is_scan_partial = true;
    else
        push_file(walker, count_before);
}

static bool try_beside(struct walker *walker, size_t found_index, const char *name)
{
    const size_t count_before = walker->search->found.count;
    const bool is_found = candidate_try_beside(walker->search, found_index, name);
    push_if_new(walker, count_before);
    return is_found;
}

static bool try_include_dirs(struct walker *walker, const char *name)
{
    const size_t count_before = walker->search->found.count;
    bool is_found = false;
    for (size_t i = 0; i < walker->search->request->include_dirs.count && !is_found; i++)
        is_found = candidate_try_in_folder(walker->search, i, name);
    push_if_new(walker, count_before);
    return is_found;
}

/*
 * Returns whether `name` may be one of DXC's built-in headers. A built-in header includes further
 * headers, which the scan cannot see, and which a file in an -I folder would replace.
 */
static bool may_be_built_in(const char *name)
{
    return text_after(name, "vk/") != NULL || text_after(name, "dx/") != NULL ||
           path_extension(name)[0] == '\0';
}

static void follow(struct walker *walker, size_t includer, const struct directive *directive)
{
    const char *name = directive->name;
    const bool is_from_any_file = directive->is_test || directive->is_guess;
    if (!directive->is_angled && !is_from_any_file && try_beside(walker, includer, name))
        return;
    if (try_include_dirs(walker, name) && directive->is_angled)
        return;
    if (directive->is_angled && may_be_built_in(name))
        walker->search->request->is_scan_partial = true;
    if (table_add(&walker->seen_names, slice_of(name)))
        VEC_PUSH(walker->search->arena, &walker->names, (struct wandering_name){name, 0});
}

/* The walk is depth-first, as DXC's is, so it first reaches each file by the same path as DXC. */
static void walk(struct walker *walker)
{
    while (walker->stack.count > 0) {
        struct visit *top = &walker->stack.items[walker->stack.count - 1];
        if (top->next_directive == top->scan->directives.count) {
            walker->stack.count--;
            continue;
        }
        const struct directive *directive = &top->scan->directives.items[top->next_directive++];
        if (directive->is_guess)
            VEC_PUSH(walker->search->arena, &walker->guesses, *directive);
        else
            follow(walker, top->found_index, directive);
    }
}

static void push_defines(struct walker *walker)
{
    const struct strings *defines = &walker->search->request->defines;
    struct arena *arena = walker->search->arena;
    struct buf text = {0};
    for (size_t i = 0; i < defines->count; i++)
        buf_printf(&text, "#define %s\n", defines->items[i]);
    struct scan *scan = ARENA_NEW(arena, struct scan, 1);
    *scan = dxc_scan(arena, arena_take(arena, &text));
    push_scan(walker, 0, scan);
}

/*
 * Tries each wandering name in each folder where it has not been tried yet. Returns false if
 * nothing was left to try.
 */
static bool try_wandering_names(struct walker *walker)
{
    bool has_tried = false;
    for (size_t i = 0; i < walker->names.count && walker->search->refusal == NULL; i++) {
        while (walker->names.items[i].folders_tried < walker->folders.count) {
            const size_t beside = walker->folders.items[walker->names.items[i].folders_tried++];
            try_beside(walker, beside, walker->names.items[i].name);
            has_tried = true;
        }
    }
    return has_tried;
}

/*
 * Tries one macro value as the name of an include, if the scan is partial. A worker would report
 * the file of an `#include MACRO` as missing, but only after a compile. A right guess saves that
 * compile.
 */
static bool try_guess(struct walker *walker)
{
    if (!walker->search->request->is_scan_partial || walker->guesses.count == 0)
        return false;
    const struct directive guess = walker->guesses.items[--walker->guesses.count];
    follow(walker, 0, &guess);
    return true;
}

/* DXC turns a backslash into a slash when it opens an include, but not when it opens the source. */
static bool has_foreign_separator(const struct request *request)
{
    bool is_found = strchr(request->source_name, '\\') != NULL;
    for (size_t i = 0; i < request->include_dirs.count; i++)
        is_found |= strchr(request->include_dirs.items[i], '\\') != NULL;
    return is_found && !path_is_separator('\\');
}

/* For debug information in SPIR-V, DXC opens each file that a #line directive names. */
static bool may_open_line_names(const struct candidate_search *search)
{
    const struct dxc_options options = dxc_options_parse(search->arena, &search->request->flags);
    if (options.counts[DXC_SPIRV] == 0 || options.counts[DXC_DEBUG] == 0)
        return false;
    for (size_t i = 0; i < search->request->files.count; i++) {
        if (dxc_scan_finds_line_name(search->request->files.items[i].content->bytes))
            return true;
    }
    return false;
}

void dxc_search(struct candidate_search *search)
{
    struct walker walker = {.search = search};
    push_defines(&walker);
    for (size_t i = search->found.count; i-- > 0;)
        push_file(&walker, i);
    do
        walk(&walker);
    while (try_guess(&walker) || try_wandering_names(&walker));
    if (has_foreign_separator(search->request))
        search->request->uncached = "a path holds a backslash";
    if (search->request->is_debug && may_open_line_names(search))
        search->request->uncached = "debug information may hold a file that #line names";
    table_close(&walker.spelling_counts);
    table_close(&walker.seen_folders);
    table_close(&walker.seen_names);
}
