/* The parts of file.h that are the same on every system. */
#include "proto/platform/file.h"
#include "proto/base/path.h"

#include <errno.h>

enum { READ_CHUNK = 64 << 10 };

bool stamp_equal(struct stamp a, struct stamp b)
{
    return slice_equal(SLICE_OVER(a), SLICE_OVER(b));
}

struct hash stamp_digest(struct stamp stamp)
{
    return hash_of(SLICE_OVER(stamp));
}

static int read_to_end(struct handle file, size_t limit, struct buf *bytes)
{
    for (size_t count = 0; bytes->size <= limit; bytes->size += count) {
        const int error = handle_read(file, buf_reserve(bytes, READ_CHUNK), READ_CHUNK, &count);
        if (count == 0)
            return error;
    }
    return EFBIG;
}

int file_read_handle(struct arena *arena, struct handle file, struct stamp stamp, size_t limit,
                     struct slice *bytes)
{
    struct buf whole = {0};
    if (stamp_kind(stamp) == FILE_REGULAR) {
        if (stamp.size > limit)
            return EFBIG;
        /*
         * Asking for one byte more than the size finds the end of the file without a second call.
         */
        const size_t size = (size_t)stamp.size;
        char *data = arena_alloc(arena, size + 1);
        file_prefault(data, size);
        size_t count = 0;
        if (handle_read(file, data, size + 1, &count) == 0 && count == size) {
            data[size] = '\0';
            *bytes = (struct slice){data, size};
            return 0;
        }
        buf_append(&whole, (struct slice){data, count});
    }
    const int error = read_to_end(file, limit, &whole);
    if (error == 0)
        *bytes = arena_copy(arena, buf_slice(&whole));
    buf_close(&whole);
    return error;
}

int file_read(struct arena *arena, const char *path, size_t limit, struct slice *bytes)
{
    struct handle file;
    int error = file_open(path, OPEN_TO_READ, &file);
    if (error == 0)
        error = file_read_handle(arena, file, stamp_of_handle(file), limit, bytes);
    handle_close(&file);
    return error;
}

static int write_and_close(struct handle file, struct slice bytes)
{
    const int error = handle_write(file, bytes);
    const int late_error = handle_close(&file);
    return error != 0 ? error : late_error;
}

void file_discard(const char *path)
{
    struct arena arena = {0};
    const char *real = file_real_path(&arena, path);
    if (real != NULL && stamp_kind(stamp_of_path(path)) == FILE_REGULAR) {
        /*
         * Backdate the file first, so that it is out of date even if it survives. The folder may
         * forbid the removal, or the file may have other hard links.
         */
        file_set_time(real, 1);
        file_remove(real);
    }
    arena_close(&arena);
}

int file_write(const char *path, struct slice bytes, bool *opened)
{
    struct handle file;
    int error = file_open(path, OPEN_TO_WRITE, &file);
    if (opened != NULL)
        *opened = error == 0;
    if (error == 0 && (error = write_and_close(file, bytes)) != 0)
        file_discard(path);
    return error;
}

int file_append(const char *path, struct slice bytes)
{
    struct handle file;
    const int error = file_open(path, OPEN_TO_APPEND, &file);
    return error != 0 ? error : write_and_close(file, bytes);
}

bool file_holds(const char *path, struct slice bytes)
{
    struct handle file;
    bool same =
        file_open(path, OPEN_TO_PEEK, &file) == 0 && stamp_of_handle(file).size == bytes.size;
    for (size_t count = 0; same && bytes.size > 0; bytes = slice_after(bytes, same ? count : 0)) {
        char chunk[READ_CHUNK];
        handle_read(file, chunk, sizeof chunk, &count);
        same = count > 0 && slice_starts_with(bytes, (struct slice){chunk, count});
    }
    handle_close(&file);
    return same;
}

static int ensure_folder(const char *path, enum folder_access access)
{
    const int error =
        stamp_kind(stamp_of_path(path)) == FILE_FOLDER ? 0 : file_make_folder(path, access);
    if (error != EEXIST)
        return error;
    return stamp_kind(stamp_of_path(path)) == FILE_FOLDER ? 0 : ENOTDIR;
}

int file_make_folders(const char *path, enum folder_access access)
{
    if (stamp_kind(stamp_of_path(path)) == FILE_FOLDER)
        return 0;
    struct arena arena = {0};
    int error = 0;
    for (size_t end = path_root_size(path); error == 0 && path[end] != '\0'; end++) {
        if (path_is_separator(path[end + 1]) || path[end + 1] == '\0')
            error = ensure_folder(arena_copy(&arena, (struct slice){path, end + 1}).data, access);
    }
    arena_close(&arena);
    return error;
}
