#include "daemon/system.h"

#include "proto/platform/linux/descriptor.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 65536 };

void system_init(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(0077);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < MAX_DESCRIPTORS) {
        files.rlim_cur = files.rlim_max < MAX_DESCRIPTORS ? files.rlim_max : MAX_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

struct handle system_take_socket(void)
{
    return handle_of_descriptor(sd_listen_fds(true) == 1 ? SD_LISTEN_FDS_START : -1);
}

void system_notify(const char *state)
{
    sd_notify(0, state);
}

uv_file system_file_of(struct handle handle)
{
    return descriptor_of(handle);
}

void system_close_file(uv_file file)
{
    close(file);
}

void system_keep_open(const uv_pipe_t *pipe)
{
    uv_os_fd_t fd = -1;
    uv_fileno((const uv_handle_t *)pipe, &fd);
    fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

int system_error_of(int uv_error)
{
    return -uv_error;
}

struct process_end system_end_of(int64_t status, int signal)
{
    return (struct process_end){.status = (int)status, .crash = (uint32_t)signal};
}
