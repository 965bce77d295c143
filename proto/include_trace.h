/*
 * A trace records which includes a compile followed.
 *
 * A file's spelling is its path as the compiler prints it, which depends on the chain of includes
 * that led to it. A trace therefore holds those chains and no paths. Replaying the trace over
 * another checkout's request gives that checkout's spellings.
 */
#pragma once

#include "proto/request.h"

struct include_step {
    /*
     * The index of the visit (see struct visit) that has the #include. Visit 0 is the source, and
     * step N of a trace makes visit N + 1.
     */
    uint32_t parent;
    uint32_t include; /* an index into the `includes` of the parent's file */
};

struct include_trace {
    VEC_FIELDS(struct include_step);
};

bool include_trace_equal(const struct include_trace *a, const struct include_trace *b);

/* A visit is one inclusion of a file. A file that is included twice has two visits. */
struct visit {
    const char *spelling;
    uint32_t file;
    struct include_step step;
    /*
     * The last visit whose file is in the source's folder, in the chain of includes that ends with
     * this visit.
     */
    uint32_t beside_source;
};

/* A walk follows include steps through a request's files, and collects the resulting visits. */
struct walk {
    struct arena *arena;
    const struct request *request;
    VEC(struct visit) visits; /* the source first */
};

/* Returns the folder of the file `spelling`, as the dialect's compiler would spell that folder. */
const char *spelling_folder(struct arena *arena, enum dialect dialect, const char *spelling);

/* Returns the path that the dialect's compiler tries for an include of `name` from `folder`. */
const char *spelling_join(struct arena *arena, enum dialect dialect, const char *folder,
                          const char *name);

void walk_init(struct walk *walk, struct arena *arena, const struct request *request);

/* Returns the request's file for a visit. */
const struct request_file *walk_file(const struct walk *walk, uint32_t visit);

/*
 * Adds the visit that `step` leads to. Returns false if the step leads to no file of the request.
 */
bool walk_follow(struct walk *walk, struct include_step step);

/* Follows each step of the trace. Returns false if the trace does not fit the request. */
bool walk_replay(struct walk *walk, const struct include_trace *trace);

/* Follows every include of every file once, whether or not a compile would. */
void walk_everything(struct walk *walk);

struct include_trace walk_to_trace(const struct walk *walk);

/* Returns the spellings of the headers visited, sorted and without repeats. */
struct strings walk_headers(const struct walk *walk);

/* Returns whether `bytes` may contain the spelling of a visited file, as they do after __FILE__. */
bool walk_shows_in(const struct walk *walk, struct slice bytes);
