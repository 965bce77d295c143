#include "daemon/worker/slang/file_system.h"

#include "daemon/worker/slang/objects.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/candidates.h"

#include <string.h>

/* Slang treats both characters as separators on every system. */
#define SEPARATORS "/\\"

static struct slang_files *files_of(struct slang_file_system *self)
{
    return CONTAINER_OF(self, struct slang_files, file_system);
}

/*
 * Slang collapses "x/.." in some paths and not in others, so paths are compared with "x/.."
 * collapsed. For each file that the client found, it has checked that the collapsed path leads to
 * the same folder.
 */
static const struct request_file *find(struct slang_file_system *self, const char *path)
{
    struct slang_files *files = files_of(self);
    struct arena *arena = files->files.arena;
    path = arena_replace(arena, slice_of(path), SLICE("\\"), SLICE("/")).data;
    const char *const *candidate =
        table_get(&files->by_folded_path, slice_of(path_normalize(arena, path)));
    return request_files_find(&files->files, candidate != NULL ? *candidate : path);
}

static slang_status answer(struct slang_file_system *self, struct slice bytes,
                           struct slang_blob **blob)
{
    struct arena *arena = files_of(self)->files.arena;
    *blob = slang_blob_over(arena, arena_copy(arena, bytes));
    return SLANG_OK;
}

static slang_status load(struct slang_file_system *self, const char *path,
                         struct slang_blob **bytes)
{
    const struct request_file *file = find(self, path);
    return file != NULL ? answer(self, file->content->bytes, bytes) : SLANG_NOT_FOUND;
}

static slang_status identify(struct slang_file_system *self, const char *path,
                             struct slang_blob **identity)
{
    const struct request_file *file = find(self, path);
    return file != NULL && file->real_path != NULL
               ? answer(self, slice_of(file->real_path), identity)
               : SLANG_NOT_FOUND;
}

static slang_status get_type(struct slang_file_system *self, const char *path,
                             enum slang_path_type *type)
{
    *type = SLANG_FILE;
    return find(self, path) != NULL ? SLANG_OK : SLANG_NOT_FOUND;
}

/*
 * Returns the separator that Slang puts after `folder`. That is a slash, except on Windows when the
 * first 32 bytes of `folder` have no slash.
 */
static char separator_after(struct slice folder)
{
    enum { SEARCHED_SIZE = 32 };
    const bool has_slash = memchr(folder.data, '/', MIN_OF(folder.size, (size_t)SEARCHED_SIZE));
    return has_slash || !path_is_separator('\\') ? '/' : '\\';
}

static slang_status combine(struct slang_file_system *self, enum slang_path_type base_type,
                            const char *base, const char *name, struct slang_blob **path)
{
    struct slice folder = slice_of(base);
    if (base_type == SLANG_FILE) {
        while (folder.size > 0 && strchr(SEPARATORS, base[--folder.size]) == NULL)
            continue;
    }
    struct buf combined = {0};
    buf_append(&combined, folder);
    if (folder.size > 0 && name[0] != '\0' && strchr(SEPARATORS, base[folder.size - 1]) == NULL)
        buf_putc(&combined, separator_after(folder));
    buf_puts(&combined, name);
    return answer(self, arena_take(files_of(self)->files.arena, &combined), path);
}

/* Drops "." and collapses "x/.." as Slang does. Unlike path_normalize(), it keeps empty parts. */
static struct slice simplify(struct arena *arena, const char *path)
{
    VEC(struct slice) parts = {0};
    for (const char *at = path; *at != '\0'; at += *at != '\0') {
        const struct slice part = {at, strcspn(at, SEPARATORS)};
        at += part.size;
        const bool is_at_root = parts.count == 1 && path_root_size(path) > 0;
        if (slice_equal(part, SLICE("..")) && parts.count > 0 && !is_at_root &&
            !slice_equal(parts.items[parts.count - 1], SLICE("..")))
            parts.count--;
        else if (!slice_equal(part, SLICE(".")))
            VEC_PUSH(arena, &parts, part);
    }
    struct buf simple = {0};
    for (size_t i = 0; i < parts.count; i++) {
        buf_puts(&simple, i > 0 ? "/" : "");
        buf_append(&simple, parts.items[i]);
    }
    return arena_take(arena, &simple);
}

static slang_status respell(struct slang_file_system *self, enum slang_path_form form,
                            const char *path, struct slang_blob **spelling)
{
    if (form != SLANG_SIMPLIFIED) {
        const slang_status status = identify(self, path, spelling);
        if (status == SLANG_OK || form == SLANG_CANONICAL)
            return status;
    }
    return answer(self, simplify(files_of(self)->files.arena, path), spelling);
}

static void clear_cache(struct slang_file_system *self)
{
    (void)self;
}

static slang_status list_folder(struct slang_file_system *self, const char *path,
                                void (*visit)(void), void *context)
{
    (void)self;
    (void)path;
    (void)visit;
    (void)context;
    return SLANG_NOT_IMPLEMENTED;
}

static uint8_t get_system_path_kind(struct slang_file_system *self)
{
    (void)self;
    return 0;
}

static slang_status query_interface(void *self, const struct slang_interface_id *wanted,
                                    void **object)
{
    /* The ids of ISlangCastable, ISlangFileSystem and ISlangFileSystemExt. */
    static const struct slang_interface_id ids[] = {
        {0x87EDE0E1, {0x4852, 0x44B0}, {0x8B, 0xF2, 0xCB, 0x31, 0x87, 0x4D, 0xE2, 0x39}},
        {0x003A09FC, {0x3A4D, 0x4BA0}, {0xAD, 0x60, 0x1F, 0xD8, 0x63, 0xA9, 0x15, 0xAB}},
        {0x5FB632D2, {0x979D, 0x4481}, {0x9F, 0xEE, 0x66, 0x3C, 0x3F, 0x14, 0x49, 0xE1}},
    };
    return slang_object_query(self, ids, COUNT_OF(ids), wanted, object);
}

static void *cast(struct slang_file_system *self, const struct slang_interface_id *wanted)
{
    void *object = NULL;
    query_interface(self, wanted, &object);
    return object;
}

/*
 * Adds a candidate's path. Returns false if another candidate has the same normalized path but
 * leads to a different file.
 */
static bool add_candidate(struct slang_files *files, const char *path)
{
    struct arena *arena = files->files.arena;
    const struct slice folded = slice_of(path_normalize(arena, path));
    const char **known = table_get(&files->by_folded_path, folded);
    if (known != NULL)
        return request_files_find(&files->files, *known) == request_files_find(&files->files, path);
    known = ARENA_NEW(arena, const char *, 1);
    *known = path;
    table_put(&files->by_folded_path, folded, known);
    return true;
}

bool slang_files_init(struct slang_files *files, struct arena *arena, const struct request *request)
{
    static const struct slang_file_system_methods methods = {
        .object = {query_interface, slang_object_keep, slang_object_keep},
        .cast = cast,
        .load = load,
        .identify = identify,
        .combine = combine,
        .get_type = get_type,
        .respell = respell,
        .clear_cache = clear_cache,
        .list_folder = list_folder,
        .get_system_path_kind = get_system_path_kind,
    };
    *files = (struct slang_files){.file_system = {&methods}};
    request_files_init(&files->files, arena, request);
    bool is_clear = add_candidate(files, request->source_name);
    const struct includes *lists[] = {&request->files.items[0].includes, &request->absent};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            is_clear &= add_candidate(files, candidate_path(arena, request, &lists[i]->items[j]));
    }
    return is_clear;
}

void slang_files_close(struct slang_files *files)
{
    request_files_close(&files->files);
    table_close(&files->by_folded_path);
}
