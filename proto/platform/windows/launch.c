#include "proto/platform/windows/launch.h"

#include "proto/platform/windows/command_line.h"

#include <errno.h>

enum { ATTRIBUTE_COUNT = 2 };

int launch_program(const struct process_spec *spec, const struct handle streams[STREAM_COUNT],
                   DWORD flags, struct handle job, PROCESS_INFORMATION *child)
{
    struct arena arena = {0};
    STARTUPINFOEXW startup = {
        .StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES}};
    HANDLE *targets[] = {&startup.StartupInfo.hStdInput, &startup.StartupInfo.hStdOutput,
                         &startup.StartupInfo.hStdError};
    HANDLE copies[STREAM_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        if (DuplicateHandle(GetCurrentProcess(), win32_of(streams[i]), GetCurrentProcess(),
                            targets[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            copies[count++] = *targets[i];
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, ATTRIBUTE_COUNT, 0, &size);
    startup.lpAttributeList = arena_alloc(&arena, size);
    InitializeProcThreadAttributeList(startup.lpAttributeList, ATTRIBUTE_COUNT, 0, &size);
    HANDLE jobs[] = {win32_of(job)};
    if (handle_is_open(job))
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, jobs,
                                  sizeof jobs, NULL, NULL);
    const bool inherits =
        count > 0 &&
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  copies, count * sizeof *copies, NULL, NULL);
    /* If this process has no console, a child would open a console window by default. */
    flags |= EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
             (GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0);
    wchar_t *line = command_line_join(&arena, &spec->arguments);
    const int error =
        line == NULL ? EINVAL
                     : win32_check(CreateProcessW(
                           command_line_program(&arena, &spec->arguments), line, NULL, NULL,
                           inherits, flags, command_line_environment(&arena, &spec->environment),
                           spec->folder != NULL ? win32_path(&arena, spec->folder) : NULL,
                           &startup.StartupInfo, child));
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    while (count > 0)
        CloseHandle(copies[--count]);
    arena_close(&arena);
    return error;
}
