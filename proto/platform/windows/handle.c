#include "proto/base/mem.h"
#include "proto/platform/windows/win32.h"

#include <errno.h>

enum { MAX_TRANSFER = 1 << 30 };

struct handle handle_stdin(void)
{
    return handle_of_win32(GetStdHandle(STD_INPUT_HANDLE));
}

struct handle handle_stdout(void)
{
    return handle_of_win32(GetStdHandle(STD_OUTPUT_HANDLE));
}

struct handle handle_stderr(void)
{
    return handle_of_win32(GetStdHandle(STD_ERROR_HANDLE));
}

bool handle_is_terminal(struct handle handle)
{
    DWORD mode = 0;
    return GetConsoleMode(win32_of(handle), &mode) &&
           SetConsoleMode(win32_of(handle), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int handle_read(struct handle handle, char *data, size_t room, size_t *count)
{
    DWORD done = 0;
    const int error = win32_check(
        ReadFile(win32_of(handle), data, (DWORD)MIN_OF(room, MAX_TRANSFER), &done, NULL));
    *count = done;
    return error != EPIPE ? error : 0;
}

int handle_write(struct handle handle, struct slice bytes)
{
    for (DWORD done = 0; bytes.size > 0; bytes = slice_after(bytes, done)) {
        if (!WriteFile(win32_of(handle), bytes.data, (DWORD)MIN_OF(bytes.size, MAX_TRANSFER), &done,
                       NULL))
            return win32_error();
    }
    return 0;
}

int handle_close(struct handle *handle)
{
    const int error = win32_check(!handle_is_open(*handle) || CloseHandle(win32_of(*handle)));
    *handle = (struct handle){0};
    return error;
}
