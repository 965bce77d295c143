/* Files, for Linux. A function that returns int gives 0 or an errno value. */
#pragma once

#include "proto/base/hash.h"

enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL };

/* Which file a path led to, and in what state. It has no padding, so it may be hashed. */
struct stamp {
    struct file_id {
        uint64_t device;
        uint64_t inode;
    } id;
    uint64_t size;
    uint64_t modified_ns;
    uint64_t changed_ns;
    uint64_t mode; /* 0 if the path led nowhere */
};

struct stamp stamp_of_path(const char *path);
struct stamp stamp_of_fd(int fd);
bool stamp_equal(struct stamp a, struct stamp b);
struct hash stamp_digest(struct stamp stamp);
enum file_kind stamp_kind(struct stamp stamp);

/* Reads `fd`, which `stamp` describes, to its end. EFBIG past `limit` bytes. Adds a NUL. */
int file_read_fd(struct arena *arena, int fd, struct stamp stamp, size_t limit,
                 struct slice *bytes);

int file_read(struct arena *arena, const char *path, size_t limit, struct slice *bytes);

int file_write_fd(int fd, struct slice bytes);

/*
 * Writes in place, so links, modes and devices survive. A regular file that could not be written
 * whole is removed: a build tool would take it for up to date. `opened` may be null.
 */
int file_write(const char *path, struct slice bytes, bool *opened);

/* Removes a regular file that must not be taken for up to date, following links. */
void file_discard(const char *path);

/* Adds to the end with one write, so that writers do not interleave. */
int file_append(const char *path, struct slice bytes);

/* Whether `path` holds exactly `bytes`. */
bool file_holds(const char *path, struct slice bytes);

/* A descriptor for a file in memory that holds `bytes`, or a negative errno value. */
int file_in_memory(struct slice bytes);

/* As `mkdir -p`. */
int file_make_folders(const char *path, unsigned mode);

/* As `rm -rf`. */
void file_remove_tree(const char *path);

/* The path without links, or null. */
const char *file_real_path(struct arena *arena, const char *path);

/* "" if the working folder has been removed. */
const char *file_working_folder(struct arena *arena);

/*
 * Moves a descriptor that took the place of a closed standard stream, where it would get what is
 * meant for that stream. Returns it, or a negative errno value. A negative `fd` is returned as is.
 */
int file_lift(int fd);

/* Closes `*fd` unless it is negative, and sets it to -1. */
void file_close(int *fd);
