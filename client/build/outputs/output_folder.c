#include "client/build/outputs/output_folder.h"

#include "proto/base/path.h"
#include "proto/limits.h"
#include "proto/platform/file.h"

#include <errno.h>
#include <string.h>

#define RECORD_PREFIX ".shaderd-"

enum { MAX_RECORD_SIZE = 1 << 30, ID_DIGITS = 16 };

static void check(struct output_folder *outputs, int error, const char *verb, const char *path)
{
    if (error != 0 && outputs->error == NULL)
        outputs->error =
            arena_printf(&outputs->arena, "cannot %s %s: %s", verb, path, strerror(error));
}

/* The name hashes the manifest's path from the folder, so that the two can be moved together. */
static const char *record_name_for(struct arena *arena, const char *folder,
                                   const char *manifest_path)
{
    const char *from = file_real_path(arena, folder);
    const char *to = file_real_path(arena, manifest_path);
    const struct hash id = hash_of(
        slice_of(from != NULL && to != NULL ? path_relative(arena, from, to) : manifest_path));
    return arena_printf(arena, RECORD_PREFIX "%.*s", ID_DIGITS, hash_hex(arena, SLICE_OVER(id)));
}

void output_folder_open(struct output_folder *outputs, const char *folder,
                        const char *manifest_path)
{
    *outputs = (struct output_folder){.folder = folder};
    check(outputs, file_make_folders(folder, FOLDER_USUAL), "make the folder", folder);
    check(outputs, file_lock_folder(folder, &outputs->lock), "open", folder);
    if (outputs->error != NULL)
        return;

    outputs->record_name = record_name_for(&outputs->arena, folder, manifest_path);
    outputs->staging = path_resolve(&outputs->arena, folder, ".shaderd-staging");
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

bool output_folder_add_module(struct output_folder *outputs, const char *variant_name,
                              struct slice module)
{
    struct arena arena = {0};
    const char *name = arena_printf(&arena, "%s.spv", variant_name);
    const bool differs = stage(outputs, name, module);
    outputs->written += differs;
    table_add(&outputs->modules, slice_of(name));
    buf_printf(&outputs->record, "%s %s\n", digest_of(&arena, module), name);
    arena_close(&arena);
    return differs;
}

/* A file is removed only if it still holds what the record says, and so was not edited by hand. */
static void remove_if_stale(struct output_folder *outputs, struct slice line)
{
    struct slice digest;
    if (!slice_split(&line, ' ', &digest) || table_get(&outputs->modules, line) != NULL ||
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

/* A variant may have moved to another manifest that builds into this folder. */
static void keep_other_manifests_modules(struct output_folder *outputs)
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
            table_add(&outputs->modules, line);
        }
    }
}

/* Carries over the old record's lines for the modules that were not added. */
static void keep_recorded_modules(struct output_folder *outputs, struct slice old_record)
{
    for (struct slice line, digest; slice_split(&old_record, '\n', &line);) {
        struct slice name = line;
        slice_split(&name, ' ', &digest);
        if (table_add(&outputs->modules, name))
            buf_printf(&outputs->record, "%.*s\n", SLICE_FORMAT(line));
    }
}

void output_folder_commit(struct output_folder *outputs)
{
    struct arena *arena = &outputs->arena;
    struct slice old_record = SLICE("");
    if (outputs->error == NULL)
        file_read(arena, path_resolve(arena, outputs->folder, outputs->record_name),
                  MAX_RECORD_SIZE, &old_record);
    if (outputs->is_partial)
        keep_recorded_modules(outputs, old_record);
    stage(outputs, outputs->record_name, buf_slice(&outputs->record));
    /* Folders are made first, so that a failure to make one leaves every file as it was. */
    for (size_t i = 0; i < outputs->staged.count && outputs->error == NULL; i++) {
        if (strchr(outputs->staged.items[i], '/') == NULL)
            continue;
        const char *folder =
            path_folder(arena, path_resolve(arena, outputs->folder, outputs->staged.items[i]));
        check(outputs, file_make_folders(folder, FOLDER_USUAL), "make the folder", folder);
    }
    for (size_t i = 0; i < outputs->staged.count && outputs->error == NULL; i++) {
        const char *path = path_resolve(arena, outputs->folder, outputs->staged.items[i]);
        check(outputs, file_rename(staged_path(outputs, arena, i), path), "write", path);
    }
    if (outputs->error == NULL)
        keep_other_manifests_modules(outputs);
    for (struct slice line; outputs->error == NULL && slice_split(&old_record, '\n', &line);)
        remove_if_stale(outputs, line);
}

void output_folder_close(struct output_folder *outputs)
{
    if (outputs->staged.count > 0)
        file_remove_tree(outputs->staging);
    handle_close(&outputs->lock);
    table_close(&outputs->modules);
    buf_close(&outputs->record);
    arena_close(&outputs->arena);
}
