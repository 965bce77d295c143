#include "proto/platform/self.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/table.h"
#include "proto/platform/windows/memory_file.h"
#include "proto/platform/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

enum { MAX_LONG_PATH = 32768 };

static UINT callers_code_page;

static void restore_console(void)
{
    fflush(stdout);
    SetConsoleOutputCP(callers_code_page);
}

/* Restores the code page on Ctrl-C, which ends the process without running atexit() handlers. */
static BOOL WINAPI on_console_event(DWORD event)
{
    (void)event;
    SetConsoleOutputCP(callers_code_page);
    return FALSE;
}

void self_init_client(void)
{
    /*
     * Turn off error dialogs. Children inherit this mode, so a compiler that crashes or lacks a DLL
     * opens no dialog either.
     */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    DWORD mode = 0;
    if (GetConsoleMode(win32_of(handle_stdout()), &mode) ||
        GetConsoleMode(win32_of(handle_stderr()), &mode)) {
        callers_code_page = GetConsoleOutputCP();
        if (callers_code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
            atexit(restore_console);
            SetConsoleCtrlHandler(on_console_event, TRUE);
        }
    }
}

uint32_t self_id(void)
{
    return GetCurrentProcessId();
}

/* Returns a copy of `text` that is never freed. Equal texts share one copy. */
static const char *keep(const char *text)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static struct arena arena;
    static struct table kept;
    AcquireSRWLockExclusive(&lock);
    const char *copy = table_get(&kept, slice_of(text));
    if (copy == NULL) {
        copy = arena_text(&arena, text);
        table_put(&kept, slice_of(copy), mem_unconst(copy));
    }
    ReleaseSRWLockExclusive(&lock);
    return copy;
}

static const char *path_of(struct arena *arena, HMODULE module)
{
    wchar_t *path = arena_alloc(arena, MAX_LONG_PATH * sizeof *path);
    return GetModuleFileNameW(module, path, MAX_LONG_PATH) > 0 ? win32_plain_path(arena, path)
                                                               : NULL;
}

const char *self_name(void)
{
    struct arena arena = {0};
    const char *path = path_of(&arena, NULL);
    const char *name = keep(path != NULL ? path_program_name(&arena, path) : "");
    arena_close(&arena);
    return name;
}

const char *self_program_path(struct arena *arena)
{
    const char *path = path_of(arena, NULL);
    return path != NULL && file_is_link(path) ? file_real_path(arena, path) : path;
}

const char *self_library_path(struct arena *arena)
{
    static const wchar_t anchor = 0;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       &anchor, &module);
    return path_of(arena, module);
}

struct file_id self_program_id(struct arena *arena)
{
    const char *path = path_of(arena, NULL);
    return path != NULL ? stamp_of_path(path).id : (struct file_id){0};
}

/*
 * getenv() is not used, because it has its own copy of the environment, in the code page of
 * whatever program loaded the library.
 */
const char *self_variable(const char *name)
{
    struct arena arena = {0};
    const wchar_t *wide_name = win32_wide(&arena, name);
    const DWORD room = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *value = ARENA_NEW(&arena, wchar_t, room + 1);
    GetEnvironmentVariableW(wide_name, value, room);
    const char *text = room > 0 ? keep(win32_narrow(&arena, value)) : NULL;
    arena_close(&arena);
    return text;
}

struct strings self_environment(struct arena *arena)
{
    struct strings entries = {0};
    wchar_t *block = mem_check(GetEnvironmentStringsW());
    for (const wchar_t *entry = block; *entry != 0; entry += wcslen(entry) + 1)
        VEC_PUSH(arena, &entries, win32_narrow(arena, entry));
    FreeEnvironmentStringsW(block);
    return entries;
}

bool self_set_input(struct slice bytes)
{
    struct handle file;
    return memory_file_make(bytes, &file) == 0 && SetStdHandle(STD_INPUT_HANDLE, win32_of(file));
}

/* Windows has no fork(), so there is nothing to watch for. */
struct copy_watch *copy_watch_open(void)
{
    return NULL;
}

bool copy_watch_check(struct copy_watch *watch)
{
    return watch != NULL;
}

void copy_watch_close(struct copy_watch *watch)
{
    (void)watch;
}
