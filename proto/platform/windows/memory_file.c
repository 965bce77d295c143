#include "proto/platform/windows/memory_file.h"

#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/windows/win32.h"

int memory_file_make(struct slice bytes, struct handle *file)
{
    struct arena arena = {0};
    int error =
        win32_open(path_resolve(&arena, file_temporary_folder(&arena), win32_random_name(&arena)),
                   GENERIC_READ | GENERIC_WRITE, SHARE_ALL, CREATE_NEW,
                   FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, file);
    arena_close(&arena);
    if (error == 0)
        error = handle_write(*file, bytes);
    SetFilePointer(win32_of(*file), 0, NULL, FILE_BEGIN);
    return error;
}
