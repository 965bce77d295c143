#include "client/sets/outputs/output_folder.h"

#include "proto/base/path.h"
#include "proto/limits.h"
#include "proto/platform/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define RECORD_PREFIX ".shaderd-"
#define TRIAL_NAME ".shaderd.trial"
/*
 * This file in the staging folder names the subfolder in which prepare_subfolders() last made a
 * trial file.
 */
#define TRIAL_NOTE "trial"

enum { MAX_RECORD_SIZE = 1 << 30, ID_DIGITS = 16 };

static void check(struct output_folder *outputs, int error, const char *verb, const char *path)
{
    if (error != 0 && outputs->error == NULL)
        outputs->error =
            arena_printf(&outputs->arena, "cannot %s %s: %s", verb, path, strerror(error));
}

/*
 * The record's name has a hash of the manifest's path relative to the output folder, so it stays
 * the same if the manifest and the folder are moved together.
 */
static const char *record_name_for(struct arena *arena, const char *folder,
                                   const char *manifest_path)
{
    const char *from = file_real_path(arena, folder);
    const char *to = file_real_path(arena, manifest_path);
    const struct hash id = hash_of(
        slice_of(from != NULL && to != NULL ? path_relative(arena, from, to) : manifest_path));
    return arena_printf(arena, RECORD_PREFIX "%.*s", ID_DIGITS, hash_hex(arena, SLICE_OVER(id)));
}

/* Removes the trial file that a build left behind if it was killed in prepare_subfolders(). */
static void remove_old_trial(struct output_folder *outputs)
{
    struct arena *arena = &outputs->arena;
    const char *note = path_resolve(arena, outputs->staging, TRIAL_NOTE);
    struct slice subfolder;
    if (file_read(arena, note, LIMIT_PATH_SIZE, &subfolder) == 0)
        file_remove(arena_printf(arena, "%s/%s/" TRIAL_NAME, outputs->folder, subfolder.data));
}

void output_folder_open(struct output_folder *outputs, const char *folder,
                        const char *manifest_path)
{
    *outputs = (struct output_folder){.folder = folder};
    check(outputs, file_make_folders(folder, FOLDER_USUAL), "make the folder", folder);
    int error = file_lock_folder(folder, IF_LOCKED_FAIL, &outputs->lock);
    outputs->has_waited = error == EBUSY;
    if (outputs->has_waited) {
        fprintf(stderr, "shaderd: waiting for another build, which has locked the folder %s\n",
                folder);
        fflush(stderr);
        error = file_lock_folder(folder, IF_LOCKED_WAIT, &outputs->lock);
    }
    check(outputs, error, "open", folder);
    if (outputs->error != NULL)
        return;

    outputs->record_name = record_name_for(&outputs->arena, folder, manifest_path);
    outputs->staging = path_resolve(&outputs->arena, folder, ".shaderd-staging");
    remove_old_trial(outputs);
    file_remove_tree(outputs->staging);
}

static const char *staged_path(const struct output_folder *outputs, struct arena *arena,
                               size_t index)
{
    return arena_printf(arena, "%s/%zu", outputs->staging, index);
}

static bool stage(struct output_folder *outputs, const char *name, struct slice bytes)
{
    struct arena arena = {0};
    const char *path = path_resolve(&arena, outputs->folder, name);
    const enum file_kind kind = stamp_kind(stamp_of_path(path));
    if (kind == FILE_ABSENT && (errno == ENAMETOOLONG || errno == ENOTDIR || errno == ELOOP))
        check(outputs, errno, "write", path);
    const bool differs =
        outputs->error == NULL && (kind != FILE_REGULAR || !file_holds(path, bytes));
    if (differs) {
        check(outputs, kind == FILE_FOLDER ? EISDIR : 0, "write", path);
        if (outputs->staged.count == 0)
            check(outputs, file_make_folders(outputs->staging, FOLDER_USUAL), "write", path);
        check(outputs, file_write(staged_path(outputs, &arena, outputs->staged.count), bytes, NULL),
              "write", path);
        VEC_PUSH(&outputs->arena, &outputs->staged, arena_text(&outputs->arena, name));
    }
    arena_close(&arena);
    return differs;
}

void output_folder_add_file(struct output_folder *outputs, const char *name, struct slice bytes)
{
    stage(outputs, name, bytes);
}

static const char *digest_of(struct arena *arena, struct slice bytes)
{
    const struct hash hash = hash_of(bytes);
    return hash_hex(arena, SLICE_OVER(hash));
}

/* Returns the key of a file name in `kept`. The key ignores case on systems whose file names do. */
static struct slice key_of(struct arena *arena, struct slice name)
{
    return slice_of(path_fold_case(arena, arena_copy(arena, name).data));
}

bool output_folder_add_recorded(struct output_folder *outputs, const char *name, struct slice bytes)
{
    struct arena arena = {0};
    const bool differs = stage(outputs, name, bytes);
    outputs->written += differs;
    table_add(&outputs->kept, key_of(&arena, slice_of(name)));
    buf_printf(&outputs->record, "%s %s\n", digest_of(&arena, bytes), name);
    arena_close(&arena);
    return differs;
}

/* A file is removed only if it still holds what the record says, and so was not edited by hand. */
static void remove_if_stale(struct output_folder *outputs, struct slice line)
{
    struct slice digest;
    if (!slice_split(&line, ' ', &digest) ||
        table_get(&outputs->kept, key_of(&outputs->arena, line)) != NULL ||
        slice_starts_with(line, SLICE("/")) || slice_starts_with(line, SLICE("..")) ||
        slice_contains(line, SLICE("/..")))
        return;
    struct arena arena = {0};
    const char *path = path_resolve(&arena, outputs->folder, arena_copy(&arena, line).data);
    struct slice bytes;
    if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR &&
        file_read(&arena, path, LIMIT_OUTPUT_SIZE, &bytes) == 0 &&
        slice_equal(digest, slice_of(digest_of(&arena, bytes)))) {
        check(outputs, file_remove(path), "remove", path);
        outputs->removed++;
    }
    arena_close(&arena);
}

/*
 * Keeps the files in other manifests' records, because a variant may have moved to another manifest
 * that builds into this folder.
 */
static void keep_other_manifests_files(struct output_folder *outputs)
{
    struct arena *arena = &outputs->arena;
    const struct strings names = file_list(arena, outputs->folder);
    for (size_t i = 0; i < names.count; i++) {
        struct slice record = {0};
        if (text_after(names.items[i], RECORD_PREFIX) != NULL &&
            !text_equal(names.items[i], outputs->record_name))
            file_read(arena, path_resolve(arena, outputs->folder, names.items[i]), MAX_RECORD_SIZE,
                      &record);
        for (struct slice line, digest; slice_split(&record, '\n', &line);) {
            slice_split(&line, ' ', &digest);
            table_add(&outputs->kept, key_of(arena, line));
        }
    }
}

/* Carries over the old record's lines for the files that were not added. */
static void keep_recorded_files(struct output_folder *outputs, struct slice old_record)
{
    for (struct slice line, digest; slice_split(&old_record, '\n', &line);) {
        struct slice name = line;
        slice_split(&name, ' ', &digest);
        if (table_get(&outputs->kept, key_of(&outputs->arena, name)) == NULL)
            buf_printf(&outputs->record, "%.*s\n", SLICE_FORMAT(line));
    }
}

/* Replaces the file at `path` atomically, so that an interruption never leaves it half written. */
static void replace_file(struct output_folder *outputs, const char *path, struct slice bytes)
{
    const char *temporary = path_resolve(&outputs->arena, outputs->staging, "next");
    if (outputs->error == NULL)
        check(outputs, file_make_folders(outputs->staging, FOLDER_USUAL), "write", path);
    if (outputs->error == NULL)
        check(outputs, file_write(temporary, bytes, NULL), "write", path);
    if (outputs->error == NULL)
        check(outputs, file_rename(temporary, path), "write", path);
}

/*
 * Makes each subfolder, and tests it by moving an empty trial file into it. If a subfolder is
 * read-only or on another file system, the build thus fails before any output has been replaced.
 */
static void prepare_subfolders(struct output_folder *outputs)
{
    struct arena *arena = &outputs->arena;
    struct table prepared = {0};
    for (size_t i = 0; i < outputs->staged.count && outputs->error == NULL; i++) {
        const char *name = path_folder(arena, outputs->staged.items[i]);
        if (name[0] == '\0' || !table_add(&prepared, slice_of(name)))
            continue;
        const char *folder = path_resolve(arena, outputs->folder, name);
        const char *trial = path_resolve(arena, folder, TRIAL_NAME);
        replace_file(outputs, path_resolve(arena, outputs->staging, TRIAL_NOTE), slice_of(name));
        check(outputs, file_make_folders(folder, FOLDER_USUAL), "make the folder", folder);
        replace_file(outputs, trial, SLICE(""));
        file_remove(trial);
    }
    table_close(&prepared);
}

static void move_staged_files(struct output_folder *outputs)
{
    struct arena *arena = &outputs->arena;
    for (size_t i = 0; i < outputs->staged.count && outputs->error == NULL; i++) {
        const char *path = path_resolve(arena, outputs->folder, outputs->staged.items[i]);
        check(outputs, file_rename(staged_path(outputs, arena, i), path), "write", path);
    }
}

static void remove_stale_files(struct output_folder *outputs, struct slice old_record)
{
    keep_other_manifests_files(outputs);
    for (struct slice line; outputs->error == NULL && slice_split(&old_record, '\n', &line);)
        remove_if_stale(outputs, line);
}

void output_folder_commit(struct output_folder *outputs)
{
    if (outputs->error != NULL)
        return;
    struct arena *arena = &outputs->arena;
    const char *record_path = path_resolve(arena, outputs->folder, outputs->record_name);
    struct slice old_record = SLICE("");
    file_read(arena, record_path, MAX_RECORD_SIZE, &old_record);
    if (outputs->is_partial)
        keep_recorded_files(outputs, old_record);
    const struct slice record = buf_slice(&outputs->record);
    const bool is_record_new = !slice_equal(record, old_record);

    prepare_subfolders(outputs);
    if (is_record_new)
        replace_file(outputs, record_path,
                     slice_of(arena_printf(arena, "%.*s%.*s", SLICE_FORMAT(old_record),
                                           SLICE_FORMAT(record))));
    move_staged_files(outputs);
    if (is_record_new && !outputs->is_partial)
        remove_stale_files(outputs, old_record);
    if (is_record_new && old_record.size > 0)
        replace_file(outputs, record_path, record);
}

void output_folder_close(struct output_folder *outputs)
{
    if (outputs->staging != NULL)
        file_remove_tree(outputs->staging);
    handle_close(&outputs->lock);
    table_close(&outputs->kept);
    buf_close(&outputs->record);
    arena_close(&outputs->arena);
    *outputs = (struct output_folder){0};
}
