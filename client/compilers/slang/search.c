#include "client/compilers/slang/search.h"

#include "client/compilers/slang/lookup.h"
#include "proto/base/path.h"
#include "proto/placeholders.h"
#include "proto/slang_options.h"

#include <string.h>

struct scanned_text {
    const struct slang_scan *scan;
    size_t found_index;
};

/* What all the sources that were scanned so far contain. */
struct survey {
    struct slang_lookup lookup;
    VEC(struct scanned_text) texts;
    VEC(struct slang_reference) modules; /* a macro could replace the name of any of these */
    struct slang_pieces pieces;
    bool pastes_tokens;
};

static void note_scan(struct survey *survey, const struct slang_scan *scan, size_t found_index)
{
    struct request *request = survey->lookup.search->request;
    VEC_PUSH(survey->lookup.search->arena, &survey->texts,
             (struct scanned_text){scan, found_index});
    slang_pieces_merge(&survey->pieces, &scan->pieces);
    survey->pastes_tokens |= scan->pastes_tokens;
    /* For debug information, the compiler reads the file that a #line directive names. */
    request->is_scan_partial |=
        scan->common.is_doubtful || (scan->has_line_directive && request->shows_location);
    request->is_debug |= scan->common.reads_own_name;
    if (scan->common.reads_clock)
        request->uncached = "the source may read the clock";
}

static void scan_defines(struct survey *survey)
{
    struct arena *arena = survey->lookup.search->arena;
    const struct strings *defines = &survey->lookup.search->request->defines;
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const size_t name_size = strcspn(define, "=");
        const char *line = arena_printf(arena, "#define %.*s %s", (int)name_size, define,
                                        define + name_size + (define[name_size] == '='));
        struct slang_scan *scan = ARENA_NEW(arena, struct slang_scan, 1);
        *scan = slang_scan_text(arena, slice_of(line));
        scan->common.is_doubtful |= scan->references.count > 0;
        note_scan(survey, scan, SLANG_ON_COMMAND_LINE);
    }
}

/*
 * Tries the input files after the first. Also marks a request for DXIL as partly scanned, and as
 * showing paths.
 */
static void read_flags(struct candidate_search *search)
{
    struct request *request = search->request;
    bool makes_dxil = false;
    for (size_t i = 0; i < request->flags.count; i++) {
        const struct slang_option option = slang_option_take(&request->flags, &i);
        if (option.role == SLANG_INPUT && !placeholder_is_like(option.value))
            candidate_try_path(search, option.value);
        makes_dxil |= option.role == SLANG_TARGET && text_after(option.value, "dxil") != NULL;
    }
    for (size_t i = 0; i < request->outputs.count; i++)
        makes_dxil |= text_after(path_extension(request->outputs.items[i].name), "dxil") != NULL;
    /*
     * For DXIL, Slang generates HLSL and has DXC compile it. That HLSL holds paths, and may include
     * files that this search does not see.
     */
    request->is_scan_partial |= makes_dxil;
    request->is_debug |= makes_dxil;
}

static bool are_same_folder(struct sources *sources, const char *a, const char *b)
{
    const struct file_id ids[] = {sources_folder_id(sources, a), sources_folder_id(sources, b)};
    return slice_equal(SLICE_OVER(ids[0]), SLICE_OVER(ids[1]));
}

/*
 * Slang edits paths as text: it removes "x/.." from the path of an include, and confuses a file in
 * the root folder with one in the working folder. Returns whether no such edit changes where `path`
 * leads.
 */
static bool survives_editing(struct candidate_search *search, const char *path)
{
    const char *folder = path_folder(search->arena, path);
    if (text_equal(folder, "/") || (!path_is_separator('\\') && strchr(path, '\\') != NULL))
        return false;
    if (strstr(path, "..") == NULL)
        return true;
    return strstr(path, "//") == NULL &&
           are_same_folder(search->sources, folder,
                           path_folder(search->arena, path_normalize(search->arena, path)));
}

/*
 * Tries the candidate's name with each "x/.." removed. Only that form is scanned, because files
 * that include each other through ".." would have ever longer names. Returns false if the name has
 * that form already.
 */
static bool try_folded(struct candidate_search *search, struct include candidate)
{
    if (strstr(candidate.name, "/..") == NULL)
        return false;
    const char *folded = path_normalize(search->arena, candidate.name);
    if (text_equal(folded, candidate.name))
        return false;
    const bool is_found = candidate.origin == INCLUDE_FROM_SEARCH_PATH
                              ? candidate_try_in_folder(search, candidate.base, folded)
                          : candidate.origin == INCLUDE_FROM_FOLDER
                              ? candidate_try_beside(search, 0, folded)
                              : candidate_try_path(search, folded);
    if (!is_found)
        search->request->uncached = "an include leads through a link and \"..\"";
    return true;
}

static void visit(struct survey *survey, size_t found_index)
{
    struct candidate_search *search = survey->lookup.search;
    const struct found_candidate found = search->found.items[found_index];
    if (!survives_editing(search, found.path))
        search->request->uncached = "the compiler may take a path for another";
    if (try_folded(search, found.candidate))
        return;
    /*
     * The scan is unreliable for a literate (.md) source. The compiler reads only the code blocks,
     * whereas the scan reads the prose too, which may seem to open a comment.
     */
    search->request->is_scan_partial |= text_equal_any_case(path_extension(found.path), "md");
    const struct slang_scan *scan = slang_lookup_scan(&survey->lookup, found_index);
    note_scan(survey, scan, found_index);
    for (size_t i = 0; i < scan->references.count; i++) {
        const struct slang_reference reference = scan->references.items[i];
        slang_lookup_try(&survey->lookup, found_index, reference);
        if (reference.kind == SLANG_IMPORT || reference.kind == SLANG_MODULE_PART)
            VEC_PUSH(search->arena, &survey->modules, reference);
    }
}

/*
 * Handles a macro that may change a module's name. If the macro is the whole name, its body is
 * tried as a module, so that the request can hit. The compiler looks for that module beside the
 * file that defines the macro.
 */
static void follow_macro(struct survey *survey, const struct slang_macro *macro, size_t found_index)
{
    survey->lookup.search->request->is_scan_partial = true;
    for (size_t i = 0; macro->module != NULL && i < survey->modules.count; i++) {
        const struct slang_reference use = survey->modules.items[i];
        if (text_equal(use.name, macro->name))
            slang_lookup_try(&survey->lookup, found_index,
                             (struct slang_reference){use.kind, macro->module});
    }
}

/* Calls follow_macro() for each macro whose name is one of the parts of a module's name. */
static void follow_macros(struct survey *survey)
{
    struct table words = {0};
    for (size_t i = 0; i < survey->modules.count; i++) {
        struct slice rest = slice_of(survey->modules.items[i].name);
        for (struct slice word; slice_split(&rest, '/', &word);)
            table_add(&words, word);
    }
    for (size_t i = 0; words.count > 0 && i < survey->texts.count; i++) {
        const struct slang_scan *scan = survey->texts.items[i].scan;
        for (size_t j = 0; j < scan->macros.count; j++) {
            if (table_get(&words, slice_of(scan->macros.items[j].name)) != NULL)
                follow_macro(survey, &scan->macros.items[j], survey->texts.items[i].found_index);
        }
    }
    table_close(&words);
}

/* Returns whether `path` leads to a place within the working folder, through no link. */
static bool is_within_working_folder(struct candidate_search *search, const char *path)
{
    struct arena *arena = search->arena;
    return path_root_size(path) == 0 && text_after(path_normalize(arena, path), "..") == NULL &&
           text_equal(
               sources_real_path(search->sources, path),
               path_normalize(arena, path_resolve(arena, search->request->working_folder, path)));
}

/*
 * Returns whether the output is a precompiled module that depends on where the checkout is. Such a
 * module holds the relative paths between the real paths of its sources and -I folders.
 */
static bool depends_on_location(struct survey *survey)
{
    struct candidate_search *search = survey->lookup.search;
    const struct request *request = search->request;
    if (request->outputs.count == 0 || request->outputs.items[0].product != PRODUCT_RIFF)
        return false;
    const char *own_folder = request->include_dirs.items[survey->lookup.user_folder_count];
    bool is_movable = text_after(request->working_folder, own_folder) == NULL;
    for (size_t i = 0; i < search->found.count; i++)
        is_movable &= is_within_working_folder(search, search->found.items[i].path);
    for (size_t i = 0; i < survey->lookup.user_folder_count; i++)
        is_movable &= is_within_working_folder(search, request->include_dirs.items[i]);
    return !is_movable;
}

void slang_search(struct candidate_search *search)
{
    struct request *request = search->request;
    struct survey survey = {.lookup = slang_lookup_start(search)};
    for (size_t i = 0; i < survey.lookup.user_folder_count; i++) {
        if (!path_is_separator('\\') && strchr(request->include_dirs.items[i], '\\') != NULL)
            request->uncached = "the compiler may take a path for another";
    }
    read_flags(search);
    scan_defines(&survey);
    for (size_t visited = 0; visited < search->found.count; follow_macros(&survey)) {
        for (; visited < search->found.count; visited++)
            visit(&survey, visited);
    }
    if (survey.pastes_tokens) {
        request->is_scan_partial |= slang_pieces_make_reference(&survey.pieces);
        request->is_debug |= slang_pieces_make_file_macro(&survey.pieces);
    }
    request->shows_location |= depends_on_location(&survey);
}
