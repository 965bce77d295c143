/* Files and folders. Paths are UTF-8. A function that returns int gives 0 or an errno value. */
#pragma once

#include "proto/base/hash.h"
#include "proto/platform/handle.h"

enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL };

/*
 * A stamp is the result of a stat(): which file a path led to, and that file's size, times and
 * mode. The struct has no padding, so it may be hashed.
 */
struct stamp {
    struct file_id {
        uint64_t device;
        uint64_t inode;
    } id;
    uint64_t size;
    uint64_t modified_ns;
    uint64_t changed_ns;
    uint64_t mode; /* 0 if there is no file or it cannot be examined; errno then says why */
};

struct stamp stamp_of_path(const char *path);
struct stamp stamp_of_handle(struct handle file);
bool stamp_equal(struct stamp a, struct stamp b);
struct hash stamp_digest(struct stamp stamp);
enum file_kind stamp_kind(struct stamp stamp);

/*
 * OPEN_TO_PEEK opens for reading, but does not wait for a pipe's writer. OPEN_TO_WRITE and
 * OPEN_TO_APPEND create the file if it is missing.
 */
enum file_use { OPEN_TO_READ, OPEN_TO_PEEK, OPEN_TO_WRITE, OPEN_TO_APPEND };

int file_open(const char *path, enum file_use use, struct handle *file);

/*
 * Reads `file`, which `stamp` describes, to its end. Returns EFBIG if the file has more than
 * `limit` bytes. A NUL follows the bytes.
 */
int file_read_handle(struct arena *arena, struct handle file, struct stamp stamp, size_t limit,
                     struct slice *bytes);

/* Tells the system that a file is about to be read into this memory. This is only a hint. */
void file_prefault(char *data, size_t size);

int file_read(struct arena *arena, const char *path, size_t limit, struct slice *bytes);

/*
 * Writes the file in place, so links, modes and devices survive. A regular file that could not be
 * written whole is removed, because a build tool would consider it up to date. Unless `opened` is
 * null, it is set to whether the file could be opened.
 */
int file_write(const char *path, struct slice bytes, bool *opened);

/*
 * Removes the regular file that `path` leads to, following links, so that no build tool considers
 * that file up to date.
 */
void file_discard(const char *path);

/* Appends to a file with a single write, so that concurrent writers do not interleave. */
int file_append(const char *path, struct slice bytes);

/* Returns whether `path` holds exactly `bytes`. */
bool file_holds(const char *path, struct slice bytes);

bool file_is_link(const char *path);
/* Makes a symbolic link at `path`, unless something is there already. */
bool file_ensure_link(const char *target, const char *path);
bool file_is_program(const char *path); /* judges by the file's mode, or on Windows its extension */
/* Sets the file's access and modification times, in seconds since 1970. */
void file_set_time(const char *path, uint64_t seconds);
int file_rename(const char *from, const char *to); /* replaces `to` */
int file_remove(const char *path);
void file_remove_tree(const char *path);

enum folder_access { FOLDER_USUAL, FOLDER_PRIVATE };

int file_make_folder(const char *path, enum folder_access access);
int file_make_folders(const char *path, enum folder_access access); /* as `mkdir -p` */
int file_make_unique_folder(struct arena *arena, const char *parent, const char **folder);

enum if_locked { IF_LOCKED_FAIL, IF_LOCKED_WAIT };

/*
 * Locks the folder. If another process has the lock, fails with EBUSY or waits, as `if_locked`
 * says. Closing `lock` unlocks the folder.
 */
int file_lock_folder(const char *folder, enum if_locked if_locked, struct handle *lock);

/* Returns `path` with the extension that the system would add to find a program. */
const char *file_complete_program(struct arena *arena, const char *path);

/* Returns the names in a folder, or an empty list if the folder cannot be read. */
struct strings file_list(struct arena *arena, const char *folder);

/* Returns the path with all links resolved. On failure, returns null and sets errno. */
const char *file_real_path(struct arena *arena, const char *path);

/* Returns the working folder, or "" if it has been removed. */
const char *file_working_folder(struct arena *arena);

/* Returns the folder where the system keeps temporary files. */
const char *file_temporary_folder(struct arena *arena);
