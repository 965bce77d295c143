/*
 * Starts the children that this process does not supervise: a replacement, or a detached program.
 */
#include "proto/base/mem.h"
#include "proto/platform/process.h"
#include "proto/platform/self.h"
#include "proto/platform/windows/job.h"
#include "proto/platform/windows/launch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/*
 * This environment variable holds the starter's process id, an event that the new process sets once
 * it has the handles, and the handles that the new process is to copy from the starter.
 */
#define HANDOVER_VARIABLE "_SHADERD_HANDOVER"

enum { HANDOVER_TIMEOUT_MS = 30000 };

/* Ignores Ctrl-C, which reaches the child too. The child decides what happens next. */
static BOOL WINAPI leave_to_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

int process_replace(const struct process_spec *spec)
{
    const struct handle streams[] = {handle_stdin(), handle_stdout(), handle_stderr()};
    PROCESS_INFORMATION child;
    const int error = launch_program(spec, streams, 0, job_of_children(), &child);
    if (error != 0)
        return error;
    SetConsoleCtrlHandler(leave_to_child, TRUE);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD status = EXIT_FAILURE;
    GetExitCodeProcess(child.hProcess, &status);
    exit((int)status);
}

/*
 * The program inherits no handle, because a build tool waits until every process that holds this
 * process's output pipe has gone. The program gets a console without a window. The program's
 * children share that console, and would otherwise each open a window.
 */
int process_detach(const struct strings *arguments, const struct handle *handles, size_t count)
{
    struct arena arena = {0};
    HANDLE taken = mem_check(CreateEventW(NULL, TRUE, FALSE, NULL));
    const char *handover = arena_printf(&arena, HANDOVER_VARIABLE "=%lu %" PRIuPTR,
                                        GetCurrentProcessId(), (uintptr_t)taken);
    for (size_t i = 0; i < count; i++)
        handover = arena_printf(&arena, "%s %" PRIuPTR, handover, (uintptr_t)handles[i].opaque);
    const struct process_spec spec = {.arguments = *arguments,
                                      .environment = strings_over(&handover, 1)};
    const struct handle none[STREAM_COUNT] = {0};
    const struct handle no_job = {0};
    const DWORD flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | NORMAL_PRIORITY_CLASS;
    PROCESS_INFORMATION child;
    int error = launch_program(&spec, none, flags | CREATE_BREAKAWAY_FROM_JOB, no_job, &child);
    /*
     * This process's job object may forbid a breakaway. The program is then started inside that job
     * object, and may end with it.
     */
    if (error == EACCES)
        error = launch_program(&spec, none, flags, no_job, &child);
    if (error == 0) {
        const HANDLE outcomes[] = {taken, child.hProcess};
        if (WaitForMultipleObjects(2, outcomes, FALSE, HANDOVER_TIMEOUT_MS) != WAIT_OBJECT_0) {
            TerminateProcess(child.hProcess, EXIT_FAILURE);
            error = ECHILD;
        }
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    CloseHandle(taken);
    arena_close(&arena);
    return error;
}

static bool take_handle(HANDLE starter, char **numbers, struct handle *handle)
{
    HANDLE copy = NULL;
    const struct handle theirs = {(intptr_t)strtoull(*numbers, numbers, 10)};
    DuplicateHandle(starter, win32_of(theirs), GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    *handle = handle_of_win32(copy);
    return copy != NULL;
}

bool process_take_over(struct handle *handles, size_t count)
{
    char *numbers = mem_unconst(self_variable(HANDOVER_VARIABLE));
    if (numbers == NULL)
        return false;
    struct handle starter =
        handle_of_win32(OpenProcess(PROCESS_DUP_HANDLE, FALSE, strtoul(numbers, &numbers, 10)));
    struct handle taken;
    bool has_all = take_handle(win32_of(starter), &numbers, &taken);
    for (size_t i = 0; i < count; i++)
        has_all = has_all && take_handle(win32_of(starter), &numbers, &handles[i]);
    /* Leave the starter's working folder, which cannot be removed while a process is in it. */
    wchar_t system[MAX_PATH] = L"";
    GetSystemDirectoryW(system, MAX_PATH);
    SetCurrentDirectoryW(system);
    SetEnvironmentVariableA(HANDOVER_VARIABLE, NULL);
    if (has_all)
        SetEvent(win32_of(taken));
    handle_close(&taken);
    handle_close(&starter);
    return has_all;
}
