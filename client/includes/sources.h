/*
 * The files of one batch. Each file is read and scanned once, so the batch sees a single version of
 * each.
 */
#pragma once

#include "client/includes/scan.h"
#include "proto/base/table.h"
#include "proto/platform/file.h"
#include "proto/request.h"

#define SOURCES_TOO_LARGE \
    "the source and its includes are larger than the request size limit of 64 MiB"

struct source {
    struct content content;
    struct scan scan;                              /* for GLSL */
    const struct scan *other_scans[DIALECT_COUNT]; /* see source_scan() */
    const char *path; /* the first path that led to it; null if it is not on disk */
    bool is_altered;  /* its bytes are not those that a compiler would read from disk */
};

/* What was found at a path, the first time that it was looked at. */
struct seen_path {
    const char *path;
    struct stamp stamp;
    struct source *source; /* null if it was not read */
    const char *real_path; /* null until sources_real_path() is asked for it */
    int error;
};

/*
 * The files that have been read and the paths that have been looked at. A zero-filled struct is
 * ready for use. Whatever the functions below return is valid until the struct is closed.
 */
struct sources {
    bool strips_bom;
    struct sources *unstripped; /* see sources_keeping_bom() */
    struct arena arena;
    struct table by_path; /* of struct seen_path */
    /* Maps a stamp to its struct source. The inode alone would not do, as inodes are reused. */
    struct table by_file;
    struct table folder_ids; /* of struct file_id, by path */
    VEC(struct seen_path *) seen_paths;
};

void sources_close(struct sources *sources);

/*
 * Returns sources that keep byte order marks: either `sources` itself, or a second set that
 * `sources` owns. The second set is closed with its owner, and sources_are_current() checks it too.
 */
struct sources *sources_keeping_bom(struct sources *sources);

/*
 * Returns what is at `path`, and reads it if it is a regular file. A pipe or a device is read only
 * if `reads_special` is true.
 */
const struct seen_path *sources_look(struct sources *sources, const char *path, bool reads_special);

/* Returns why the path could not be read, as a phrase for the end of an error message. */
const char *sources_explain(const struct seen_path *seen_path);

/* Makes sources_are_current() check `path` too, without reading it. */
void sources_watch(struct sources *sources, const char *path);

/* Adds a source that is not on disk, and borrows `bytes`. */
struct source *sources_add(struct sources *sources, struct slice bytes);

/* Makes `path` lead to a source from sources_add(), whatever is on disk. */
void sources_overlay(struct sources *sources, const char *path, struct source *source);

/*
 * Returns the absolute path, with symbolic links resolved. If no file is on disk at `path`, the
 * path is only made absolute and normalized.
 */
const char *sources_real_path(struct sources *sources, const char *path);

typedef struct scan scan_fn(struct arena *arena, struct slice text);

/* Returns what `scan` finds in the source. Each dialect scans each source only once. */
const struct scan *source_scan(struct sources *sources, struct source *source, enum dialect dialect,
                               scan_fn *scan);

/* Returns the id of a folder, or zero if the folder does not exist. "" is the working folder. */
struct file_id sources_folder_id(struct sources *sources, const char *folder);

/* Returns whether every path that was looked at is unchanged, or still absent. */
bool sources_are_current(const struct sources *sources);
