/* What the Windows implementation shares: handles, errors, and text in UTF-16. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/handle.h"

#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

#define WIN32_TICKS_IN_1970 INT64_C(116444736000000000)

static inline HANDLE win32_of(struct handle handle)
{
    return (HANDLE)handle.opaque; /* NOLINT(performance-no-int-to-ptr): it is no address */
}

/* Windows has two values for no handle. Both give a closed one. */
static inline struct handle handle_of_win32(HANDLE handle)
{
    return (struct handle){handle != INVALID_HANDLE_VALUE ? (intptr_t)handle : 0};
}

/* The errno value that is nearest to GetLastError(). */
int win32_error(void);

/* 0 if `has_succeeded`, and otherwise win32_error(). */
int win32_check(bool has_succeeded);

wchar_t *win32_wide(struct arena *arena, const char *text);
char *win32_narrow(struct arena *arena, const wchar_t *text);

/* The absolute path, in the form that lifts the limit of 260 characters if it needs that. */
wchar_t *win32_path(struct arena *arena, const char *path);

/* A path that Windows gave, with forward slashes and without that form's prefix. */
const char *win32_plain_path(struct arena *arena, const wchar_t *path);

/* CreateFileW(). The handle is not inherited. */
int win32_open(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags,
               struct handle *file);

uint64_t win32_cpu_us(HANDLE process);

/* A name that no other process can guess, of 32 hexadecimal digits after "shaderd-". */
const char *win32_random_name(struct arena *arena);

/* Nanoseconds since 1970, from Windows' tenths of a microsecond since 1601. */
static inline uint64_t win32_time_ns(int64_t ticks)
{
    return (uint64_t)(ticks - WIN32_TICKS_IN_1970) * 100;
}
