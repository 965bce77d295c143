#include "client/core/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

void sources_close(struct sources *sources)
{
    table_close(&sources->by_path);
    table_close(&sources->by_file);
    table_close(&sources->folder_ids);
    arena_close(&sources->arena);
    *sources = (struct sources){.strips_bom = sources->strips_bom};
}

struct source *sources_add(struct sources *sources, struct slice bytes)
{
    struct source *source = ARENA_NEW(&sources->arena, struct source, 1);
    source->content.bytes = sources->strips_bom ? slice_without_bom(bytes) : bytes;
    source->scan = scan_includes(&sources->arena, bytes);
    source->is_altered = true;
    return source;
}

static int read_source(struct sources *sources, struct sighting *sighting)
{
    int fd = open(sighting->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct slice bytes;
    const int error =
        file_read_fd(&sources->arena, fd, sighting->stamp, LIMIT_REQUEST_SIZE, &bytes);
    file_close(&fd);
    if (error != 0)
        return error;
    struct source *source = sources_add(sources, bytes);
    source->path = sighting->path;
    source->is_altered =
        source->content.bytes.size != bytes.size || stamp_kind(sighting->stamp) != FILE_REGULAR;
    table_put(&sources->by_file, SLICE_OVER(sighting->stamp), source);
    sighting->source = source;
    return 0;
}

/* The stamp comes before the read, so an edit in between shows as a change later. */
static struct sighting *sight(struct sources *sources, const char *path)
{
    struct sighting *sighting = table_get(&sources->by_path, slice_of(path));
    if (sighting != NULL)
        return sighting;
    sighting = ARENA_NEW(&sources->arena, struct sighting, 1);
    sighting->path = arena_text(&sources->arena, path);
    sighting->stamp = stamp_of_path(path);
    if (stamp_kind(sighting->stamp) == FILE_ABSENT)
        sighting->error = errno;
    else if (stamp_kind(sighting->stamp) == FILE_FOLDER)
        sighting->error = EISDIR;
    else
        sighting->source = table_get(&sources->by_file, SLICE_OVER(sighting->stamp));
    table_put(&sources->by_path, slice_of(path), sighting);
    VEC_PUSH(&sources->arena, &sources->sightings, sighting);
    return sighting;
}

const struct sighting *sources_look(struct sources *sources, const char *path, bool reads_special)
{
    struct sighting *sighting = sight(sources, path);
    if (sighting->source == NULL && sighting->error == 0 &&
        (reads_special || stamp_kind(sighting->stamp) == FILE_REGULAR))
        sighting->error = read_source(sources, sighting);
    return sighting;
}

const char *sources_explain(const struct sighting *sighting)
{
    if (sighting->error == EFBIG)
        return "it is larger than the request size limit of 64 MiB";
    return sighting->error != 0 ? strerror(sighting->error) : "it is not a regular file";
}

void sources_watch(struct sources *sources, const char *path)
{
    sight(sources, path);
}

void sources_overlay(struct sources *sources, const char *path, struct source *source)
{
    struct sighting *sighting = sight(sources, path);
    sighting->source = source;
    sighting->error = 0;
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

bool sources_are_current(const struct sources *sources)
{
    for (size_t i = 0; i < sources->sightings.count; i++) {
        const struct sighting *sighting = sources->sightings.items[i];
        if (!stamp_equal(sighting->stamp, stamp_of_path(sighting->path)))
            return false;
    }
    return true;
}
