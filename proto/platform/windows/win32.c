#include "proto/platform/windows/win32.h"

#include "proto/base/hash.h"
#include "proto/base/mem.h"

#include <errno.h>
#include <ntsecapi.h>
#include <string.h>
#include <wchar.h>

/*
 * The longest path that needs no prefix. Windows makes a folder's path leave room for a file name
 * of 12 characters.
 */
enum { MAX_SHORT_PATH = MAX_PATH - 13 };

#define LONG_PREFIX "\\\\?\\"

int win32_error(void)
{
    static const struct {
        DWORD code;
        int error;
    } errors[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},      {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},       {ERROR_INVALID_NAME, ENOENT},
        {ERROR_BAD_PATHNAME, ENOENT},        {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},       {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_LOCK_VIOLATION, EBUSY},       {ERROR_USER_MAPPED_FILE, EBUSY},
        {ERROR_WRITE_PROTECT, EROFS},        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},      {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_NOT_SAME_DEVICE, EXDEV},      {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},    {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE}, {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},         {ERROR_COMMITMENT_LIMIT, ENOMEM},
        {ERROR_NO_SYSTEM_RESOURCES, EAGAIN}, {ERROR_PIPE_BUSY, EAGAIN},
        {ERROR_BROKEN_PIPE, EPIPE},          {ERROR_NO_DATA, EPIPE},
        {ERROR_PIPE_NOT_CONNECTED, EPIPE},   {ERROR_BAD_EXE_FORMAT, ENOEXEC},
        {ERROR_INVALID_HANDLE, EBADF},
    };
    const DWORD code = GetLastError();
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (errors[i].code == code)
            return errors[i].error;
    }
    return EIO;
}

int win32_check(bool has_succeeded)
{
    return has_succeeded ? 0 : win32_error();
}

wchar_t *win32_wide(struct arena *arena, const char *text)
{
    const size_t room = strlen(text) + 1;
    wchar_t *wide = ARENA_NEW(arena, wchar_t, room);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)room);
    return wide;
}

char *win32_narrow(struct arena *arena, const wchar_t *text)
{
    const size_t room = 3 * wcslen(text) + 1;
    char *narrow = ARENA_NEW(arena, char, room);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)room, NULL, NULL);
    return narrow;
}

wchar_t *win32_path(struct arena *arena, const char *path)
{
    /* Normalize the path first, because the `\\?\` prefix turns normalization off. */
    wchar_t *typed = win32_wide(arena, path);
    const DWORD room = GetFullPathNameW(typed, 0, NULL, NULL);
    wchar_t *full = ARENA_NEW(arena, wchar_t, room + 1);
    const DWORD size = GetFullPathNameW(typed, room, full, NULL);
    if (size == 0 || size >= room)
        return typed;
    if (size <= MAX_SHORT_PATH)
        return full;
    const char *text = win32_narrow(arena, full);
    const char *server = text_after(text, "\\\\");
    if (server == NULL)
        return win32_wide(arena, arena_printf(arena, LONG_PREFIX "%s", text));
    if (text_after(server, "?\\") != NULL || text_after(server, ".\\") != NULL)
        return full;
    return win32_wide(arena, arena_printf(arena, LONG_PREFIX "UNC\\%s", server));
}

const char *win32_plain_path(struct arena *arena, const wchar_t *path)
{
    char *text = win32_narrow(arena, path);
    for (char *slash = text; (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    const char *server = text_after(text, "//?/UNC/");
    if (server != NULL)
        return arena_printf(arena, "//%s", server);
    const char *drive = text_after(text, "//?/");
    return drive != NULL && drive[0] != '\0' && drive[1] == ':' ? drive : text;
}

int win32_open(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags,
               struct handle *file)
{
    struct arena arena = {0};
    *file = handle_of_win32(
        CreateFileW(win32_path(&arena, path), access, sharing, NULL, disposition, flags, NULL));
    const int error = win32_check(handle_is_open(*file));
    arena_close(&arena);
    return error;
}

uint64_t win32_cpu_us(HANDLE process)
{
    FILETIME unused;
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetProcessTimes(process, &unused, &unused, &kernel, &user);
    const uint64_t high = (uint64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime) / 10;
}

const char *win32_random_name(struct arena *arena)
{
    char bytes[16];
    mem_check(RtlGenRandom(bytes, sizeof bytes) ? bytes : NULL);
    return arena_printf(arena, "shaderd-%s", hash_hex(arena, SLICE_OVER(bytes)));
}
