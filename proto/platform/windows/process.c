#include "proto/platform/process.h"

#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "proto/platform/windows/crash.h"
#include "proto/platform/windows/job.h"
#include "proto/platform/windows/launch.h"
#include "proto/platform/windows/memory_file.h"

#include <psapi.h>

enum { MAX_CAPTURE = 1 << 30, ABORT_STATUS = 3, MAX_FAMILY = 64, MEMORY_MARGIN = 1 << 30 };

/*
 * The cap is well above `max_memory` so that limits_check() normally stops the compile first. That
 * check reports which limit was passed, whereas a failed allocation does not.
 */
void process_cap_memory(const struct process *child, uint64_t max_memory)
{
    job_limit_family(child != NULL ? child->family : job_own_family(),
                     max_memory < SIZE_MAX / 4 ? 2 * max_memory + MEMORY_MARGIN : 0);
}

/* A failed start that is temporary on Linux is permanent on Windows, so nothing is ever retried. */
void process_forgo_retries(void)
{
}

int process_start(struct process *process, const struct process_spec *spec)
{
    *process = (struct process){.started_us = clock_now_us()};
    struct handle input = {0};
    int error = spec->input != NULL ? memory_file_make(*spec->input, &input) : 0;
    if (error == 0)
        error = memory_file_make(SLICE(""), &process->output);
    if (error == 0)
        error = memory_file_make(SLICE(""), &process->errors);
    const struct handle streams[] = {spec->input != NULL ? input : handle_stdin(), process->output,
                                     process->errors};
    PROCESS_INFORMATION child;
    if (error == 0)
        error = launch_program(spec, streams, CREATE_SUSPENDED, job_of_children(), &child);
    handle_close(&input);
    if (error != 0) {
        handle_close(&process->output);
        handle_close(&process->errors);
        return error;
    }
    process->id = child.dwProcessId;
    process->exit = handle_of_win32(child.hProcess);
    process->family = job_make_family(child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return 0;
}

bool process_wait(const struct process *process, int timeout_ms)
{
    return WaitForSingleObject(win32_of(process->exit), (DWORD)timeout_ms) != WAIT_TIMEOUT;
}

static struct slice take_capture(struct arena *arena, struct handle *file)
{
    struct slice bytes = SLICE("");
    SetFilePointer(win32_of(*file), 0, NULL, FILE_BEGIN);
    file_read_handle(arena, *file, stamp_of_handle(*file), MAX_CAPTURE, &bytes);
    handle_close(file);
    return bytes;
}

struct process_end process_finish(struct process *process, struct arena *arena)
{
    if (!process_wait(process, 0))
        TerminateProcess(win32_of(process->exit), STATUS_CONTROL_C_EXIT);
    handle_close(&process->family);
    WaitForSingleObject(win32_of(process->exit), INFINITE);
    DWORD status = MAXDWORD;
    GetExitCodeProcess(win32_of(process->exit), &status);
    const uint64_t cpu_us = win32_cpu_us(win32_of(process->exit));
    handle_close(&process->exit);
    const struct slice output = take_capture(arena, &process->output);
    const struct slice errors = take_capture(arena, &process->errors);
    /*
     * abort() exits with status 3, which glslang also uses for a link error, so only the runtime's
     * message shows that the compiler aborted.
     */
    const bool has_aborted = status == ABORT_STATUS &&
                             (slice_contains(errors, SLICE("requested the Runtime to terminate")) ||
                              slice_contains(errors, SLICE("terminate called")));
    struct process_end end = crash_judge(has_aborted ? STATUS_FATAL_APP_EXIT : status);
    end.cpu_us = cpu_us;
    end.output = output;
    end.errors = errors;
    return end;
}

/*
 * Converts a child's text from the system's code page to UTF-8, unless it is valid UTF-8 already. A
 * program gets its arguments, and so prints paths, in that code page unless its application
 * manifest asks for UTF-8, as shaderd's does.
 */
static struct slice as_utf8(struct arena *arena, struct slice bytes)
{
    const int size = (int)bytes.size;
    if (size == 0 ||
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes.data, size, NULL, 0) > 0)
        return bytes;
    DWORD page = CP_ACP;
    GetLocaleInfoW(LOCALE_SYSTEM_DEFAULT, LOCALE_IDEFAULTANSICODEPAGE | LOCALE_RETURN_NUMBER,
                   (wchar_t *)&page, sizeof page / sizeof(wchar_t));
    wchar_t *wide = ARENA_NEW(arena, wchar_t, bytes.size + 1);
    MultiByteToWideChar(page, 0, bytes.data, size, wide, size);
    return slice_of(win32_narrow(arena, wide));
}

struct slice process_text(struct arena *arena, struct slice bytes)
{
    bytes = as_utf8(arena, bytes);
    struct buf text = {0};
    for (; bytes.size > 0; bytes = slice_after(bytes, 1)) {
        if (!slice_starts_with(bytes, SLICE("\r\n")))
            buf_putc(&text, bytes.data[0]);
    }
    return arena_take(arena, &text);
}

uint64_t process_resident_bytes(uint32_t id)
{
    PROCESS_MEMORY_COUNTERS memory = {0};
    struct handle process =
        handle_of_win32(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id));
    GetProcessMemoryInfo(win32_of(process), &memory, sizeof memory);
    handle_close(&process);
    return memory.WorkingSetSize;
}

uint64_t process_family_resident_bytes(uint32_t id)
{
    struct arena arena = {0};
    const DWORD size = sizeof(JOBOBJECT_BASIC_PROCESS_ID_LIST) + MAX_FAMILY * sizeof(ULONG_PTR);
    JOBOBJECT_BASIC_PROCESS_ID_LIST *family = arena_zeroed(&arena, 1, size);
    struct handle job = job_open_family(id);
    QueryInformationJobObject(win32_of(job), JobObjectBasicProcessIdList, family, size, NULL);
    /* With a null handle, the query above described this process's own job, so ignore it. */
    const size_t count = handle_is_open(job) ? family->NumberOfProcessIdsInList : 0;
    handle_close(&job);
    uint64_t bytes = count == 0 ? process_resident_bytes(id) : 0;
    for (const ULONG_PTR *member = family->ProcessIdList; member < family->ProcessIdList + count;)
        bytes += process_resident_bytes((uint32_t)*member++);
    arena_close(&arena);
    return bytes;
}
