/* What the Windows implementation shares: handles, errors, and text in UTF-16. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

#define WIN32_TICKS_IN_1970 INT64_C(116444736000000000)

static inline HANDLE win32_of(struct handle handle)
{
    return (HANDLE)handle.opaque; /* NOLINT(performance-no-int-to-ptr): not an address */
}

/* Windows has two values that mean no handle. Both convert to a closed handle. */
static inline struct handle handle_of_win32(HANDLE handle)
{
    return (struct handle){handle != INVALID_HANDLE_VALUE ? (intptr_t)handle : 0};
}

/* Returns the errno value that is nearest to GetLastError(). */
int win32_error(void);

/* Returns 0 if `has_succeeded` is true, and otherwise win32_error(). */
int win32_check(bool has_succeeded);

wchar_t *win32_wide(struct arena *arena, const char *text);
char *win32_narrow(struct arena *arena, const wchar_t *text);

/*
 * Returns the absolute path, with the `\\?\` prefix if that is needed to lift the limit of 260
 * characters.
 */
wchar_t *win32_path(struct arena *arena, const char *path);

/* Returns a path that Windows gave, with forward slashes and without the `\\?\` prefix. */
const char *win32_plain_path(struct arena *arena, const wchar_t *path);

/* Calls CreateFileW(), and returns 0 or an errno value. Children do not inherit the handle. */
int win32_open(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags,
               struct handle *file);

uint64_t win32_cpu_us(HANDLE process);

/* Returns a name that no other process can guess: "shaderd-" and 32 hexadecimal digits. */
const char *win32_random_name(struct arena *arena);

/* Converts Windows' tenths of a microsecond since 1601 to nanoseconds since 1970. */
static inline uint64_t win32_time_ns(int64_t ticks)
{
    return (uint64_t)(ticks - WIN32_TICKS_IN_1970) * 100;
}
