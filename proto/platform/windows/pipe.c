#include "proto/platform/windows/pipe.h"

#include <aclapi.h>
#include <errno.h>
#include <sddl.h>

enum { BUFFER_SIZE = 256 << 10, BUSY_WAIT_MS = 50 };

/* Returns the path of a pipe, which is \\.\pipe\NAME. */
static wchar_t *path_of(struct arena *arena, const char *name)
{
    return win32_wide(arena, arena_printf(arena, "\\\\.\\pipe\\%s", name));
}

static bool ask_token(TOKEN_INFORMATION_CLASS question, void *answer, DWORD room)
{
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    const bool has_answered = GetTokenInformation(token, question, answer, room, &(DWORD){0});
    CloseHandle(token);
    return has_answered;
}

static PSID own_user(struct arena *arena)
{
    const DWORD room = sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE;
    TOKEN_USER *user = arena_alloc(arena, room);
    return ask_token(TokenUser, user, room) ? user->User.Sid : NULL;
}

/*
 * Returns a security descriptor that admits only this user. If this process is elevated, it also
 * admits only elevated clients, because a daemon loads whatever DLL a client names.
 */
static PSECURITY_DESCRIPTOR describe_access(struct arena *arena)
{
    char *user = NULL;
    if (!ConvertSidToStringSidA(own_user(arena), &user))
        return NULL;
    TOKEN_ELEVATION elevation = {0};
    ask_token(TokenElevation, &elevation, sizeof elevation);
    const char *text = arena_printf(arena, "O:%sD:P(A;;GA;;;%s)%s", user, user,
                                    elevation.TokenIsElevated ? "S:(ML;;NW;;;HI)" : "");
    LocalFree(user);
    PSECURITY_DESCRIPTOR descriptor = NULL;
    ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &descriptor, NULL);
    return descriptor;
}

int pipe_create(const char *name, bool is_first, struct handle *server)
{
    struct arena arena = {0};
    SECURITY_ATTRIBUTES access = {sizeof access, describe_access(&arena), FALSE};
    *server = (struct handle){0};
    if (access.lpSecurityDescriptor != NULL)
        *server = handle_of_win32(
            CreateNamedPipeW(path_of(&arena, name),
                             PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED |
                                 (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
                             PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                             BUFFER_SIZE, BUFFER_SIZE, 0, &access));
    const int error = win32_check(handle_is_open(*server));
    LocalFree(access.lpSecurityDescriptor);
    arena_close(&arena);
    return error;
}

/*
 * Returns whether this user owns the pipe. Once a daemon has gone, anyone can make a pipe of the
 * same name, but cannot make this user its owner.
 */
static bool is_ours(struct arena *arena, struct handle pipe)
{
    PSID user = own_user(arena);
    PSID owner = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    GetSecurityInfo(win32_of(pipe), SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL,
                    NULL, NULL, &descriptor);
    const bool is_ours = user != NULL && owner != NULL && EqualSid(user, owner);
    LocalFree(descriptor);
    return is_ours;
}

int pipe_open(const char *name, bool is_overlapped, struct handle *client)
{
    struct arena arena = {0};
    const wchar_t *path = path_of(&arena, name);
    /* These flags let the server identify this client, but not impersonate it. */
    const DWORD flags = SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION |
                        (is_overlapped ? FILE_FLAG_OVERLAPPED : 0);
    int error = 0;
    do {
        *client = handle_of_win32(
            CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, flags, NULL));
        error = win32_check(handle_is_open(*client));
    } while (error == EAGAIN && WaitNamedPipeW(path, BUSY_WAIT_MS));
    if (error == 0 && !is_ours(&arena, *client)) {
        handle_close(client);
        error = EPERM;
    }
    arena_close(&arena);
    return error;
}

bool pipe_get_name(struct handle pipe, char *name, size_t room)
{
    union {
        FILE_NAME_INFO info;
        char bytes[sizeof(FILE_NAME_INFO) + MAX_PATH * sizeof(wchar_t)];
    } answer = {.bytes = {0}};
    /*
     * The name comes back with a leading backslash, which is skipped, and without a NUL. The call
     * is therefore kept from filling the last character of the zeroed buffer.
     */
    const wchar_t *text = answer.info.FileName;
    return GetFileInformationByHandleEx(win32_of(pipe), FileNameInfo, &answer,
                                        sizeof answer - sizeof(wchar_t)) &&
           WideCharToMultiByte(CP_UTF8, 0, text + 1, -1, name, (int)room, NULL, NULL) > 1;
}
