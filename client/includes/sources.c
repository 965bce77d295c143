#include "client/includes/sources.h"

#include "proto/base/path.h"

#include <errno.h>
#include <string.h>

static void release(struct sources *sources)
{
    table_close(&sources->by_path);
    table_close(&sources->by_file);
    table_close(&sources->folder_ids);
    arena_close(&sources->arena);
}

void sources_close(struct sources *sources)
{
    if (sources->unstripped != NULL)
        release(sources->unstripped);
    release(sources);
    *sources = (struct sources){.strips_bom = sources->strips_bom};
}

struct sources *sources_keeping_bom(struct sources *sources)
{
    if (sources->strips_bom && sources->unstripped == NULL)
        sources->unstripped = ARENA_NEW(&sources->arena, struct sources, 1);
    return sources->strips_bom ? sources->unstripped : sources;
}

struct source *sources_add(struct sources *sources, struct slice bytes)
{
    struct source *source = ARENA_NEW(&sources->arena, struct source, 1);
    source->content.bytes = sources->strips_bom ? slice_without_bom(bytes) : bytes;
    source->scan = scan_includes(&sources->arena, bytes);
    source->is_altered = true;
    return source;
}

static int read_source(struct sources *sources, struct seen_path *seen_path)
{
    struct handle file;
    struct slice bytes;
    int error = file_open(seen_path->path, OPEN_TO_READ, &file);
    if (error == 0)
        error =
            file_read_handle(&sources->arena, file, seen_path->stamp, LIMIT_REQUEST_SIZE, &bytes);
    handle_close(&file);
    if (error != 0)
        return error;
    struct source *source = sources_add(sources, bytes);
    source->path = seen_path->path;
    source->is_altered =
        source->content.bytes.size != bytes.size || stamp_kind(seen_path->stamp) != FILE_REGULAR;
    table_put(&sources->by_file, SLICE_OVER(seen_path->stamp), source);
    seen_path->source = source;
    return 0;
}

/* The stamp is taken before the read, so an edit between the two is later seen as a change. */
static struct seen_path *see_path(struct sources *sources, const char *path)
{
    struct seen_path *seen_path = table_get(&sources->by_path, slice_of(path));
    if (seen_path != NULL)
        return seen_path;
    seen_path = ARENA_NEW(&sources->arena, struct seen_path, 1);
    seen_path->path = arena_text(&sources->arena, path);
    seen_path->stamp = stamp_of_path(path);
    if (stamp_kind(seen_path->stamp) == FILE_ABSENT)
        seen_path->error = errno;
    else if (stamp_kind(seen_path->stamp) == FILE_FOLDER)
        seen_path->error = EISDIR;
    else
        seen_path->source = table_get(&sources->by_file, SLICE_OVER(seen_path->stamp));
    table_put(&sources->by_path, slice_of(path), seen_path);
    VEC_PUSH(&sources->arena, &sources->seen_paths, seen_path);
    return seen_path;
}

const struct seen_path *sources_look(struct sources *sources, const char *path, bool reads_special)
{
    struct seen_path *seen_path = see_path(sources, path);
    if (seen_path->source == NULL && seen_path->error == 0 &&
        (reads_special || stamp_kind(seen_path->stamp) == FILE_REGULAR))
        seen_path->error = read_source(sources, seen_path);
    return seen_path;
}

const char *sources_explain(const struct seen_path *seen_path)
{
    if (seen_path->error == EFBIG)
        return "it is larger than the request size limit of 64 MiB";
    return seen_path->error != 0 ? strerror(seen_path->error) : "it is not a regular file";
}

void sources_watch(struct sources *sources, const char *path)
{
    see_path(sources, path);
}

void sources_overlay(struct sources *sources, const char *path, struct source *source)
{
    struct seen_path *seen_path = see_path(sources, path);
    seen_path->source = source;
    seen_path->error = 0;
}

const char *sources_real_path(struct sources *sources, const char *path)
{
    struct arena *arena = &sources->arena;
    struct seen_path *seen_path = see_path(sources, path);
    if (seen_path->real_path == NULL)
        seen_path->real_path = file_real_path(arena, path);
    if (seen_path->real_path == NULL)
        seen_path->real_path =
            path_normalize(arena, path_resolve(arena, file_working_folder(arena), seen_path->path));
    return seen_path->real_path;
}

const struct scan *source_scan(struct sources *sources, struct source *source, enum dialect dialect,
                               scan_fn *scan)
{
    if (source->other_scans[dialect] == NULL) {
        struct scan *found = ARENA_NEW(&sources->arena, struct scan, 1);
        *found = scan(&sources->arena, source->content.bytes);
        source->other_scans[dialect] = found;
    }
    return source->other_scans[dialect];
}

struct file_id sources_folder_id(struct sources *sources, const char *folder)
{
    struct file_id *id = table_get(&sources->folder_ids, slice_of(folder));
    if (id == NULL) {
        id = ARENA_NEW(&sources->arena, struct file_id, 1);
        *id = stamp_of_path(folder[0] != '\0' ? folder : ".").id;
        table_put(&sources->folder_ids, slice_of(folder), id);
    }
    return *id;
}

static bool are_paths_current(const struct sources *sources)
{
    for (size_t i = 0; i < sources->seen_paths.count; i++) {
        const struct seen_path *seen_path = sources->seen_paths.items[i];
        if (!stamp_equal(seen_path->stamp, stamp_of_path(seen_path->path)))
            return false;
    }
    return true;
}

bool sources_are_current(const struct sources *sources)
{
    return are_paths_current(sources) &&
           (sources->unstripped == NULL || are_paths_current(sources->unstripped));
}
