/*
 * Fills in the candidates of a request, which proto/candidates.h describes. Each compiler supplies
 * the rules: it scans the files found so far, and tries every path that they could make it look at.
 * Trying too many paths costs only hits. Trying too few gives wrong results, unless the rules then
 * set the request's `is_scan_partial`.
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
    struct include candidate; /* the source is its own file name, within its own folder */
    const char *path;
    struct source *source;
};

struct candidate_search {
    struct request *request;
    struct arena *arena;
    struct sources *sources;
    VEC(struct found_candidate) found; /* the source first */
    const char *refusal; /* the limit that was exceeded, after which nothing more is tried */

    /* Only candidate_search.c uses the members below. */
    const struct candidate_rules *rules;
    struct table tried;        /* of uint32_t: a file's index, by origin, base and name */
    struct table file_numbers; /* of uint32_t, by the path that decides sameness */
    size_t size;
};

/*
 * Sets the request's files and candidates. `missed` holds the paths that the compiler has asked a
 * worker for, although the rules had not tried them. Returns a message if the request exceeds a
 * limit, and otherwise null.
 */
const char *candidate_search_run(const struct candidate_rules *rules, struct request *request,
                                 struct arena *arena, struct sources *sources,
                                 struct source *source, const struct strings *missed);

/* Looks at `name` within the include folder of that index. Returns whether a file is there. */
bool candidate_try_in_folder(struct candidate_search *search, size_t index, const char *name);

/* Looks at `name` within the folder of a path that was found. Returns whether a file is there. */
bool candidate_try_beside(struct candidate_search *search, size_t found_index, const char *name);

/*
 * Looks at a path that is absolute, or relative to the working folder. Returns whether a file is
 * there.
 */
bool candidate_try_path(struct candidate_search *search, const char *path);
