/*
 * A named pipe cannot be placed in a folder, so the file `socket` holds a pipe's random name.
 * Holding the lock means having the file `lock` open for writing, which only one opener can. Unlike
 * a lock on the file's bytes, that open handle can be passed to another process.
 */
#include "proto/platform/endpoint.h"

#include "proto/base/path.h"
#include "proto/platform/windows/pipe.h"

#include <errno.h>

enum { MAX_NAME_SIZE = 64 };

int endpoint_connect(const char *folder, struct handle *stream)
{
    struct arena arena = {0};
    struct slice name;
    *stream = (struct handle){0};
    int error = file_read(&arena, path_resolve(&arena, folder, "socket"), MAX_NAME_SIZE, &name);
    if (error == 0 && name.size == 0)
        error = ENOENT;
    else if (error == 0 && (error = pipe_open(name.data, true, stream)) == ENOENT)
        error = ECONNREFUSED;
    arena_close(&arena);
    return error;
}

int endpoint_listen(const char *folder, struct handle *listener)
{
    struct arena arena = {0};
    const char *name = win32_random_name(&arena);
    int error = pipe_create(name, true, listener);
    if (error == 0)
        error = file_write(path_resolve(&arena, folder, "socket"), slice_of(name), NULL);
    if (error != 0)
        handle_close(listener);
    arena_close(&arena);
    return error;
}

int endpoint_lock(const char *folder, struct handle *lock)
{
    *lock = (struct handle){0};
    int error = file_make_folders(folder, FOLDER_PRIVATE);
    if (error != 0)
        return error;
    struct arena arena = {0};
    error = win32_open(path_resolve(&arena, folder, "lock"), GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_ALWAYS, 0, lock);
    arena_close(&arena);
    endpoint_beat(*lock);
    return error == EBUSY ? EAGAIN : error;
}

void endpoint_beat(struct handle lock)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(win32_of(lock), NULL, NULL, &now);
}
