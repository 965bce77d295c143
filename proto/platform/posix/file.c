#include "proto/platform/file.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/posix/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WALK_DESCRIPTORS = 16 };

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static struct stamp stamp_from(const struct stat *status)
{
    return (struct stamp){
        .id = {.device = (uint64_t)status->st_dev, .inode = status->st_ino},
        .size = (uint64_t)status->st_size,
        .modified_ns = nanoseconds(status->st_mtim),
        .changed_ns = nanoseconds(status->st_ctim),
        .mode = status->st_mode,
    };
}

struct stamp stamp_of_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? stamp_from(&status) : (struct stamp){0};
}

struct stamp stamp_of_handle(struct handle file)
{
    struct stat status;
    return fstat(descriptor_of(file), &status) == 0 ? stamp_from(&status) : (struct stamp){0};
}

enum file_kind stamp_kind(struct stamp stamp)
{
    if (stamp.mode == 0)
        return FILE_ABSENT;
    if (S_ISREG(stamp.mode))
        return FILE_REGULAR;
    return S_ISDIR(stamp.mode) ? FILE_FOLDER : FILE_SPECIAL;
}

int file_open(const char *path, enum file_use use, struct handle *file)
{
    static const int flags[] = {[OPEN_TO_READ] = O_RDONLY,
                                [OPEN_TO_PEEK] = O_RDONLY | O_NONBLOCK,
                                [OPEN_TO_WRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                [OPEN_TO_APPEND] = O_WRONLY | O_CREAT | O_APPEND};
    return descriptor_take(open(path, flags[use] | O_CLOEXEC, 0666), file);
}

bool file_is_link(const char *path)
{
    return readlink(path, &(char){0}, 1) > 0;
}

bool file_ensure_link(const char *target, const char *path)
{
    return symlink(target, path) == 0 || errno == EEXIST;
}

bool file_is_program(const char *path)
{
    return access(path, X_OK) == 0;
}

const char *file_complete_program(struct arena *arena, const char *path)
{
    (void)arena;
    return path;
}

void file_set_time(const char *path, uint64_t seconds)
{
    const struct timespec time = {.tv_sec = (time_t)seconds};
    utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0);
}

int file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

int file_remove(const char *path)
{
    return remove(path) == 0 ? 0 : errno;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_one, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

int file_make_folder(const char *path, enum folder_access access)
{
    return mkdir(path, access == FOLDER_PRIVATE ? 0700 : 0777) == 0 ? 0 : errno;
}

int file_make_unique_folder(struct arena *arena, const char *parent, const char **folder)
{
    *folder = mkdtemp(mem_unconst(path_resolve(arena, parent, "shaderd-XXXXXX")));
    return *folder != NULL ? 0 : errno;
}

/* On a file system without locks, the folder is used unlocked. */
int file_lock_folder(const char *folder, enum if_locked if_locked, struct handle *lock)
{
    const int error = descriptor_take(open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), lock);
    const int operation = if_locked == IF_LOCKED_WAIT ? LOCK_EX : LOCK_EX | LOCK_NB;
    if (error != 0 || flock(descriptor_of(*lock), operation) == 0 || errno != EWOULDBLOCK)
        return error;
    handle_close(lock);
    return EBUSY;
}

struct strings file_list(struct arena *arena, const char *folder)
{
    struct strings names = {0};
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return names;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            VEC_PUSH(arena, &names, arena_text(arena, entry->d_name));
    }
    closedir(listing);
    return names;
}

const char *file_real_path(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) != NULL ? arena_text(arena, real) : NULL;
}

const char *file_working_folder(struct arena *arena)
{
    char folder[PATH_MAX];
    return getcwd(folder, sizeof folder) != NULL ? arena_text(arena, folder) : "";
}

const char *file_temporary_folder(struct arena *arena)
{
    return arena_text(arena, P_tmpdir);
}
