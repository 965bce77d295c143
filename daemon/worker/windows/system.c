/*
 * Unlike on POSIX, this file need not tie the worker to the daemon or enlarge the stack. libuv has
 * put this process in a job object that ends with the daemon, and the stack size is set at link
 * time.
 */
#include "daemon/worker/system.h"

#include "proto/platform/windows/win32.h"

#include <io.h>
#include <signal.h>
#include <stdio.h>

enum { HANDLER_STACK_SIZE = 64 << 10 };

static LONG WINAPI end_at_once(EXCEPTION_POINTERS *exception)
{
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_CONTINUE_SEARCH;
}

/*
 * Ends the process at once on a stack overflow, because there may not be enough stack left to
 * search for a handler.
 */
static LONG WINAPI end_if_out_of_stack(EXCEPTION_POINTERS *exception)
{
    return exception->ExceptionRecord->ExceptionCode == STATUS_STACK_OVERFLOW
               ? end_at_once(exception)
               : EXCEPTION_CONTINUE_SEARCH;
}

static void on_abort(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): abort() calls this like any function */
    TerminateProcess(GetCurrentProcess(), STATUS_FATAL_APP_EXIT);
}

struct handle system_init_worker(void)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(end_at_once);
    SetThreadStackGuarantee(&(ULONG){HANDLER_STACK_SIZE});
    AddVectoredExceptionHandler(TRUE, end_if_out_of_stack);
    signal(SIGABRT, on_abort);
    SetConsoleCtrlHandler(NULL, TRUE);

    HANDLE replies = NULL;
    DuplicateHandle(GetCurrentProcess(), win32_of(handle_stdout()), GetCurrentProcess(), &replies,
                    0, FALSE, DUPLICATE_SAME_ACCESS);
    _dup2(_fileno(stderr), _fileno(stdout));
    SetStdHandle(STD_OUTPUT_HANDLE, win32_of(handle_stderr()));
    return handle_of_win32(replies);
}

/* Windows converts text without a locale. */
void system_keep_utf8_locale(void)
{
}
