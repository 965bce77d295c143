#include "proto/process_context.h"

#include <windows.h>

/*
 * Windows passes on no limit or preload, and a detached daemon does not inherit its starter's
 * priority, so no daemon is less restricted than another. Each logon session has its own drive
 * letters, however, so the session's id is used as the root.
 */
struct process_context process_context_of_self(void)
{
    TOKEN_STATISTICS token = {0};
    HANDLE handle = NULL;
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &handle)) {
        GetTokenInformation(handle, TokenStatistics, &token, sizeof token, &(DWORD){0});
        CloseHandle(handle);
    }
    const LUID session = token.AuthenticationId;
    return (struct process_context){
        .root = {.mount = 1, .inode = (uint64_t)session.HighPart << 32 | session.LowPart}};
}
