#include "proto/platform/posix/descriptor.h"

#include "proto/platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_CAPTURE = 1 << 30 };

struct handle handle_stdin(void)
{
    return handle_of_descriptor(STDIN_FILENO);
}

struct handle handle_stdout(void)
{
    return handle_of_descriptor(STDOUT_FILENO);
}

struct handle handle_stderr(void)
{
    return handle_of_descriptor(STDERR_FILENO);
}

bool handle_is_terminal(struct handle handle)
{
    return isatty(descriptor_of(handle));
}

int handle_read(struct handle handle, char *data, size_t room, size_t *count)
{
    ssize_t done = 0;
    do
        done = read(descriptor_of(handle), data, room);
    while (done < 0 && errno == EINTR);
    *count = done > 0 ? (size_t)done : 0;
    return done < 0 ? errno : 0;
}

int handle_write(struct handle handle, struct slice bytes)
{
    while (bytes.size > 0) {
        const ssize_t count = write(descriptor_of(handle), bytes.data, bytes.size);
        if (count < 0 && errno != EINTR)
            return errno;
        bytes = slice_after(bytes, count > 0 ? (size_t)count : 0);
    }
    return 0;
}

int handle_close(struct handle *handle)
{
    const int error = handle_is_open(*handle) && close(descriptor_of(*handle)) != 0 ? errno : 0;
    *handle = (struct handle){0};
    return error;
}

int descriptor_take(int fd, struct handle *handle)
{
    *handle = handle_of_descriptor(fd);
    return fd < 0 ? errno : 0;
}

int descriptor_lift(struct handle *handle)
{
    const int fd = descriptor_of(*handle);
    if (fd > STDERR_FILENO)
        return 0;
    *handle = handle_of_descriptor(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    close(fd);
    return handle_is_open(*handle) ? 0 : EMFILE;
}

int descriptor_unnamed_file(struct slice bytes, struct handle *file)
{
    int error = descriptor_new_file(file);
    if (error == 0 && (error = handle_write(*file, bytes)) != 0)
        handle_close(file);
    lseek(descriptor_of(*file), 0, SEEK_SET);
    return error != 0 ? error : descriptor_lift(file);
}

struct slice descriptor_take_bytes(struct arena *arena, struct handle *file)
{
    struct slice bytes = SLICE("");
    lseek(descriptor_of(*file), 0, SEEK_SET);
    file_read_handle(arena, *file, stamp_of_handle(*file), MAX_CAPTURE, &bytes);
    handle_close(file);
    return bytes;
}
