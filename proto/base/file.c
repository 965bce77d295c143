#include "proto/base/file.h"

#include "proto/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK = 64 << 10, WALK_DESCRIPTORS = 16, PAGE = 4096, PREFAULT_SIZE = 4 * PAGE };

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static struct stamp stamp_from(const struct stat *status)
{
    return (struct stamp){
        .id = {.device = status->st_dev, .inode = status->st_ino},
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

struct stamp stamp_of_fd(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? stamp_from(&status) : (struct stamp){0};
}

bool stamp_equal(struct stamp a, struct stamp b)
{
    return slice_equal(SLICE_OVER(a), SLICE_OVER(b));
}

struct hash stamp_digest(struct stamp stamp)
{
    return hash_of(SLICE_OVER(stamp));
}

enum file_kind stamp_kind(struct stamp stamp)
{
    if (stamp.mode == 0)
        return FILE_ABSENT;
    if (S_ISREG(stamp.mode))
        return FILE_REGULAR;
    return S_ISDIR(stamp.mode) ? FILE_FOLDER : FILE_SPECIAL;
}

static int read_to_end(int fd, size_t limit, struct buf *bytes)
{
    while (bytes->size <= limit) {
        const ssize_t count = read(fd, buf_reserve(bytes, READ_CHUNK), READ_CHUNK);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        bytes->size += count > 0 ? (size_t)count : 0;
    }
    return EFBIG;
}

/* One call is cheaper than a fault for each page. */
static void prefault(char *data, size_t size)
{
    const size_t skipped = PAGE - (uintptr_t)data % PAGE;
    if (size >= PREFAULT_SIZE)
        madvise(data + skipped, size - skipped, MADV_POPULATE_WRITE);
}

int file_read_fd(struct arena *arena, int fd, struct stamp stamp, size_t limit, struct slice *bytes)
{
    struct buf whole = {0};
    if (stamp_kind(stamp) == FILE_REGULAR) {
        if (stamp.size > limit)
            return EFBIG;
        /* Asking for a byte too many finds the end without a second call. */
        char *data = arena_alloc(arena, stamp.size + 1);
        prefault(data, stamp.size);
        const ssize_t count = read(fd, data, stamp.size + 1);
        if (count == (ssize_t)stamp.size) {
            data[count] = '\0';
            *bytes = (struct slice){data, stamp.size};
            return 0;
        }
        buf_append(&whole, (struct slice){data, count > 0 ? (size_t)count : 0});
    }
    const int error = read_to_end(fd, limit, &whole);
    if (error == 0)
        *bytes = arena_copy(arena, buf_slice(&whole));
    buf_close(&whole);
    return error;
}

int file_read(struct arena *arena, const char *path, size_t limit, struct slice *bytes)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    const int error = file_read_fd(arena, fd, stamp_of_fd(fd), limit, bytes);
    close(fd);
    return error;
}

int file_write_fd(int fd, struct slice bytes)
{
    while (bytes.size > 0) {
        const ssize_t count = write(fd, bytes.data, bytes.size);
        if (count < 0 && errno != EINTR)
            return errno;
        bytes = slice_after(bytes, count > 0 ? (size_t)count : 0);
    }
    return 0;
}

static int write_and_close(int fd, struct slice bytes)
{
    const int error = file_write_fd(fd, bytes);
    return close(fd) != 0 && error == 0 ? errno : error;
}

void file_discard(const char *path)
{
    char real[PATH_MAX];
    if (stamp_kind(stamp_of_path(path)) != FILE_REGULAR || realpath(path, real) == NULL)
        return;
    /* Hard links outlive the removal, and the folder may forbid it: date the file back too. */
    static const struct timespec long_ago[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    utimensat(AT_FDCWD, real, long_ago, 0);
    unlink(real);
}

int file_write(const char *path, struct slice bytes, bool *opened)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (opened != NULL)
        *opened = fd >= 0;
    if (fd < 0)
        return errno;
    const int error = write_and_close(fd, bytes);
    if (error != 0)
        file_discard(path);
    return error;
}

int file_append(const char *path, struct slice bytes)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return fd < 0 ? errno : write_and_close(fd, bytes);
}

bool file_holds(const char *path, struct slice bytes)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool same = fd >= 0 && stamp_of_fd(fd).size == bytes.size;
    while (same && bytes.size > 0) {
        char chunk[READ_CHUNK];
        const ssize_t count = read(fd, chunk, sizeof chunk);
        same = count > 0 && slice_starts_with(bytes, (struct slice){chunk, (size_t)count});
        bytes = slice_after(bytes, same ? (size_t)count : 0);
    }
    file_close(&fd);
    return same;
}

int file_in_memory(struct slice bytes)
{
    const int fd = memfd_create("shaderd", MFD_CLOEXEC);
    if (fd < 0)
        return -errno;
    const int error = file_write_fd(fd, bytes);
    if (error != 0) {
        close(fd);
        return -error;
    }
    lseek(fd, 0, SEEK_SET);
    return file_lift(fd);
}

static int make_folder(const char *path, unsigned mode)
{
    if (stamp_kind(stamp_of_path(path)) == FILE_FOLDER || mkdir(path, mode) == 0)
        return 0;
    if (errno != EEXIST)
        return errno;
    return stamp_kind(stamp_of_path(path)) == FILE_FOLDER ? 0 : ENOTDIR;
}

int file_make_folders(const char *path, unsigned mode)
{
    if (stamp_kind(stamp_of_path(path)) == FILE_FOLDER)
        return 0;
    struct arena arena = {0};
    int error = 0;
    for (size_t end = 0; error == 0 && path[end] != '\0'; end++) {
        if (path[end + 1] == '/' || path[end + 1] == '\0')
            error = make_folder(arena_copy(&arena, (struct slice){path, end + 1}).data, mode);
    }
    arena_close(&arena);
    return error;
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

int file_lift(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    const int lifted = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return lifted >= 0 ? lifted : -EMFILE;
}

void file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
