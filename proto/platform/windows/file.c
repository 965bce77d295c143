#include "proto/platform/file.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/backoff.h"
#include "proto/platform/clock.h"
#include "proto/platform/windows/win32.h"

#include <errno.h>
#include <string.h>

/*
 * A virus scanner or an indexer opens each new file, and keeps others out for a moment. Most
 * operations in this file are therefore tried again, with backoff, while the file is busy.
 */

enum { LOCK_RETRY_MS = 20 };

static int open_to_describe(const char *path, DWORD access, struct handle *file)
{
    return win32_open(path, access, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, file);
}

static const char *final_path(struct arena *arena, struct handle file)
{
    const DWORD room = GetFinalPathNameByHandleW(win32_of(file), NULL, 0, 0) + 1;
    wchar_t *path = ARENA_NEW(arena, wchar_t, room);
    const DWORD size = GetFinalPathNameByHandleW(win32_of(file), path, room, 0);
    return size > 0 && size < room ? win32_plain_path(arena, path) : NULL;
}

/*
 * Returns the file's id. ReFS has ids of 128 bits, which are hashed to fit. Some network file
 * systems give every file the same id, so the file's path is hashed instead.
 */
static struct file_id id_of(struct handle file)
{
    uint64_t halves[2] = {0};
    FILE_ID_INFO wide = {0};
    BY_HANDLE_FILE_INFORMATION narrow;
    if (GetFileInformationByHandleEx(win32_of(file), FileIdInfo, &wide, sizeof wide)) {
        memcpy(halves, &wide.FileId, sizeof halves);
    } else if (GetFileInformationByHandle(win32_of(file), &narrow)) {
        halves[0] = (uint64_t)narrow.nFileIndexHigh << 32 | narrow.nFileIndexLow;
        wide.VolumeSerialNumber = narrow.dwVolumeSerialNumber;
    }
    const bool is_missing = (halves[0] | halves[1]) == 0 || halves[0] == UINT64_MAX;
    struct file_id id = {wide.VolumeSerialNumber, halves[0]};
    if (!is_missing && halves[1] == 0)
        return id;
    struct arena arena = {0};
    struct slice name = SLICE_OVER(halves);
    if (is_missing) {
        const char *path = final_path(&arena, file);
        name = slice_of(path != NULL ? path : win32_random_name(&arena));
    }
    const struct hash hash = hash_of(name);
    memcpy(&id.inode, &hash, sizeof id.inode);
    arena_close(&arena);
    return id;
}

struct stamp stamp_of_handle(struct handle file)
{
    FILE_STANDARD_INFO info;
    FILE_BASIC_INFO times;
    const DWORD type = GetFileType(win32_of(file));
    if (type != FILE_TYPE_DISK)
        return (struct stamp){.mode = type != FILE_TYPE_UNKNOWN ? FILE_SPECIAL : FILE_ABSENT};
    if (!GetFileInformationByHandleEx(win32_of(file), FileStandardInfo, &info, sizeof info) ||
        !GetFileInformationByHandleEx(win32_of(file), FileBasicInfo, &times, sizeof times))
        return (struct stamp){.mode = FILE_SPECIAL};
    return (struct stamp){
        .id = id_of(file),
        .size = (uint64_t)info.EndOfFile.QuadPart,
        .modified_ns = win32_time_ns(times.LastWriteTime.QuadPart),
        .changed_ns = win32_time_ns(times.ChangeTime.QuadPart),
        .mode = info.Directory ? FILE_FOLDER : FILE_REGULAR,
    };
}

/*
 * Returns whether `path` names a pipe or a port. Opening one, even only to describe it, counts as
 * using it.
 */
static bool is_device(const char *path)
{
    struct arena arena = {0};
    const char *name = text_after(win32_plain_path(&arena, win32_path(&arena, path)), "//./");
    const bool is_device = name != NULL && strchr(name, ':') == NULL;
    arena_close(&arena);
    return is_device;
}

struct stamp stamp_of_path(const char *path)
{
    if (is_device(path))
        return (struct stamp){.mode = FILE_SPECIAL};
    struct handle file;
    const int error = open_to_describe(path, FILE_READ_ATTRIBUTES, &file);
    const struct stamp stamp = error == 0 ? stamp_of_handle(file) : (struct stamp){0};
    handle_close(&file);
    errno = error;
    return stamp;
}

enum file_kind stamp_kind(struct stamp stamp)
{
    return (enum file_kind)stamp.mode;
}

int file_open(const char *path, enum file_use use, struct handle *file)
{
    static const DWORD accesses[] = {[OPEN_TO_READ] = GENERIC_READ,
                                     [OPEN_TO_PEEK] = GENERIC_READ,
                                     [OPEN_TO_WRITE] = GENERIC_WRITE,
                                     [OPEN_TO_APPEND] = FILE_APPEND_DATA};
    /* CREATE_ALWAYS would refuse a hidden file. */
    const DWORD disposition = accesses[use] == GENERIC_READ ? OPEN_EXISTING : OPEN_ALWAYS;
    int error = 0;
    struct backoff backoff = {0};
    do
        error = win32_open(path, accesses[use], SHARE_ALL, disposition, 0, file);
    while (error == EBUSY && backoff_sleep(&backoff));
    if (error == EACCES && stamp_kind(stamp_of_path(path)) == FILE_FOLDER)
        return EISDIR;
    if (error != 0 || use != OPEN_TO_WRITE || GetFileType(win32_of(*file)) != FILE_TYPE_DISK)
        return error;
    do
        error = win32_check(SetEndOfFile(win32_of(*file)));
    while (error == EBUSY && backoff_sleep(&backoff));
    if (error != 0)
        handle_close(file);
    return error;
}

void file_prefault(char *data, size_t size)
{
    (void)data, (void)size;
}

int file_remove(const char *path)
{
    struct arena arena = {0};
    int error = 0;
    struct backoff backoff = {0};
    do
        error = win32_check(DeleteFileW(win32_path(&arena, path)));
    while (error == EBUSY && backoff_sleep(&backoff));
    arena_close(&arena);
    return error;
}

int file_rename(const char *from, const char *to)
{
    struct arena arena = {0};
    int error = 0;
    struct backoff backoff = {0};
    /* Access is denied for as long as the file that is to be replaced is open. */
    do
        error = win32_check(MoveFileExW(win32_path(&arena, from), win32_path(&arena, to),
                                        MOVEFILE_REPLACE_EXISTING));
    while ((error == EBUSY || error == EACCES) && backoff_sleep(&backoff));
    arena_close(&arena);
    return error;
}

void file_set_time(const char *path, uint64_t seconds)
{
    const uint64_t ticks = WIN32_TICKS_IN_1970 + seconds * 10000000;
    const FILETIME time = {(DWORD)ticks, (DWORD)(ticks >> 32)};
    struct handle file;
    if (open_to_describe(path, FILE_WRITE_ATTRIBUTES, &file) == 0)
        SetFileTime(win32_of(file), NULL, &time, &time);
    handle_close(&file);
}

/*
 * `access` is ignored, because a new folder inherits its parent's access control list. The lists of
 * %LOCALAPPDATA% and %TEMP% already keep other users out.
 */
int file_make_folder(const char *path, enum folder_access access)
{
    (void)access;
    struct arena arena = {0};
    const int error = win32_check(CreateDirectoryW(win32_path(&arena, path), NULL));
    arena_close(&arena);
    return error;
}

int file_make_unique_folder(struct arena *arena, const char *parent, const char **folder)
{
    /*
     * Use the parent's 8.3 short name if it has one. A compiler takes its arguments in the system's
     * code page, and a short name fits any code page.
     */
    wchar_t short_parent[MAX_PATH];
    const DWORD size = GetShortPathNameW(win32_path(arena, parent), short_parent, MAX_PATH);
    if (size > 0 && size < MAX_PATH)
        parent = win32_plain_path(arena, short_parent);
    *folder = path_resolve(arena, parent, win32_random_name(arena));
    return file_make_folder(*folder, FOLDER_PRIVATE);
}

struct strings file_list(struct arena *arena, const char *folder)
{
    struct strings names = {0};
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(win32_path(arena, path_resolve(arena, folder, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = win32_narrow(arena, entry.cFileName);
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            VEC_PUSH(arena, &names, name);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    return names;
}

static bool has_attribute(const char *path, DWORD attribute)
{
    struct arena arena = {0};
    const DWORD attributes = GetFileAttributesW(win32_path(&arena, path));
    arena_close(&arena);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute) != 0;
}

bool file_is_link(const char *path)
{
    return has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT);
}

/*
 * Makes no link, because that takes a privilege and build tools on Windows do not follow links. A
 * build tool whose depfile names the link finds it missing, and runs the command again.
 */
bool file_ensure_link(const char *target, const char *path)
{
    (void)target, (void)path;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the recursion is only as deep as the folders */
void file_remove_tree(const char *path)
{
    if (!has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
        file_remove(path);
        return;
    }
    struct arena arena = {0};
    const struct strings names = file_is_link(path) ? (struct strings){0} : file_list(&arena, path);
    for (size_t i = 0; i < names.count; i++)
        file_remove_tree(path_resolve(&arena, path, names.items[i]));
    RemoveDirectoryW(win32_path(&arena, path));
    arena_close(&arena);
}

/* A folder cannot be locked, so the lock is a file in it that lasts only while it is open. */
int file_lock_folder(const char *folder, enum if_locked if_locked, struct handle *lock)
{
    struct arena arena = {0};
    const char *path = path_resolve(&arena, folder, ".shaderd.lock");
    int error = 0;
    struct backoff backoff = {0};
    do {
        clock_sleep_ms(error == EBUSY ? LOCK_RETRY_MS : 0);
        error = win32_open(path, GENERIC_WRITE, 0, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, lock);
        /* Access is denied while the last holder's file is being deleted. */
    } while ((error == EBUSY && if_locked == IF_LOCKED_WAIT) ||
             (error == EACCES && backoff_sleep(&backoff)));
    arena_close(&arena);
    return error;
}

/* Only files with these extensions can be started without a shell's file associations. */
bool file_is_program(const char *path)
{
    static const char *const extensions[] = {"exe", "com", "bat", "cmd"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_equal_any_case(path_extension(path), extensions[i]))
            return stamp_kind(stamp_of_path(path)) == FILE_REGULAR;
    }
    return false;
}

const char *file_real_path(struct arena *arena, const char *path)
{
    struct handle file;
    errno = open_to_describe(path, 0, &file);
    if (errno != 0)
        return NULL;
    const char *real = final_path(arena, file);
    handle_close(&file);
    /* Some RAM disks cannot report a final path. */
    return real != NULL ? real : win32_plain_path(arena, win32_path(arena, path));
}

const char *file_working_folder(struct arena *arena)
{
    return win32_plain_path(arena, win32_path(arena, "."));
}

const char *file_temporary_folder(struct arena *arena)
{
    wchar_t folder[MAX_PATH + 2] = L"";
    GetTempPathW(COUNT_OF(folder), folder);
    return win32_plain_path(arena, folder);
}
