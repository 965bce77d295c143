/*
 * Fills in the candidates of a request, which proto/candidates.h describes. Each dialect supplies a
 * search function, which scans the files found so far, and tries every path that they could make
 * the compiler look at. Trying too many paths only causes needless misses. Trying too few gives
 * wrong results, unless the function then sets the request's `is_scan_partial`.
 */
#pragma once

#include "client/includes/sources.h"

struct candidate_search;

/* How a compiler decides that two paths lead to one file. */
enum file_sameness {
    SAME_BY_SPELLING,  /* the paths are equal after candidate_simplify() */
    SAME_BY_REAL_PATH, /* the paths are equal once links are resolved; sets each `real_path` */
};

struct candidate_rules {
    enum file_sameness sameness;
    /*
     * Tries candidates until the search's `found` list stops growing. The function may set the
     * request's `uncached`, `is_scan_partial`, `is_debug` and `shows_location`. It is null for a
     * tool that reads only its one input.
     */
    void (*search)(struct candidate_search *search);
};

/* A path that leads to a file. */
struct found_candidate {
    /* For the main source, this is the source's file name, relative to the source's folder. */
    struct include candidate;
    const char *path;
    struct source *source;
};

struct candidate_search {
    struct request *request;
    struct arena *arena;
    struct sources *sources;
    VEC(struct found_candidate) found; /* the source first */
    /* A message about an exceeded limit, or null. Once it is set, no more paths are tried. */
    const char *refusal;

    /* Only candidate_search.c uses the members below. */
    const struct candidate_rules *rules;
    struct table tried; /* of uint32_t: a file's index, by origin, base and name */
    /* Maps a simplified or real path, as `rules->sameness` says, to its file's uint32_t index. */
    struct table file_numbers;
    size_t size;
};

/*
 * Sets the request's files and candidates. `missed` holds the paths that the compiler looked for in
 * a worker on earlier attempts, and that the search had not tried. Returns a message if the request
 * exceeds a limit, and otherwise null.
 */
const char *candidate_search_run(const struct candidate_rules *rules, struct request *request,
                                 struct arena *arena, struct sources *sources,
                                 struct source *source, const struct strings *missed);

/* Tries `name` in the request's include folder at `index`. Returns whether a file is there. */
bool candidate_try_in_folder(struct candidate_search *search, size_t index, const char *name);

/*
 * Tries `name` in the folder of the file at `found_index` in `search->found`. Returns whether a
 * file is there.
 */
bool candidate_try_beside(struct candidate_search *search, size_t found_index, const char *name);

/*
 * Tries a path that is absolute, or relative to the working folder. Returns whether a file is
 * there.
 */
bool candidate_try_path(struct candidate_search *search, const char *path);
