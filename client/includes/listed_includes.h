/* Checks the includes that a real compiler listed in its depfile against those that were scanned.
 */
#pragma once

#include "proto/include_trace.h"

/* The prerequisites after the source, each after a separator. False if it is no depfile. */
bool listed_includes_read(struct arena *arena, const struct request *request, struct slice depfile,
                          struct slice *listing);

/* Finds a trace whose headers are exactly those listed. */
bool listed_includes_to_trace(struct arena *arena, const struct request *request,
                              struct slice listing, struct include_trace *trace);

/* The names, as far as separators tell them apart. */
struct strings listed_includes_split(struct arena *arena, struct slice listing);
