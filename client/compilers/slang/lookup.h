/* Tries the paths at which slangc looks for one name. */
#pragma once

#include "client/compilers/slang/scan.h"
#include "client/includes/candidate_search.h"

struct slang_lookup {
    struct candidate_search *search;
    /* How many of the request's include_dirs come from -I. The compiler's own folders follow. */
    size_t user_folder_count;
    bool has_standard_folders; /* the folders of the standard modules have been looked for */
};

/* The `found_index` to pass for a name that comes from a -D option, and not from a file. */
#define SLANG_ON_COMMAND_LINE SIZE_MAX

/* Starts a lookup, and adds the folder of the compiler to the request's include_dirs. */
struct slang_lookup slang_lookup_start(struct candidate_search *search);

/* Returns the scan of the file at `found_index` in the search. Each file is scanned only once. */
const struct slang_scan *slang_lookup_scan(const struct slang_lookup *lookup, size_t found_index);

/*
 * Tries each path at which slangc may look for `reference`. `found_index` is the index, in the
 * search's `found`, of the file that holds the reference.
 */
void slang_lookup_try(struct slang_lookup *lookup, size_t found_index,
                      struct slang_reference reference);
