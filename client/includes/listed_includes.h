/* Compares the includes that a real compiler listed in its depfile with those that were scanned. */
#pragma once

#include "proto/include_trace.h"

/*
 * Sets `listing` to the names that follow the request's source in `depfile`, each preceded by a
 * separator. `is_escaped` says whether the compiler escapes names as make needs. Returns false if
 * the text is not a depfile for that source.
 */
bool listed_includes_read(struct arena *arena, const struct request *request, struct slice depfile,
                          bool is_escaped, struct slice *listing);

/*
 * Sets `trace` to the scanned includes that lead to exactly the headers in `listing`. Returns false
 * if the listing has a header that the scan did not find.
 */
bool listed_includes_to_trace(struct arena *arena, const struct request *request,
                              struct slice listing, struct include_trace *trace);

/*
 * Returns the listing's names. Where spaces were not escaped, a name with a space comes out as two.
 */
struct strings listed_includes_split(struct arena *arena, struct slice listing);
