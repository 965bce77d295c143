#include "daemon/system.h"

#include "build_config.h"
#include "proto/platform/log.h"
#include "proto/platform/posix/descriptor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#if HAS_SYSTEMD
#include <systemd/sd-daemon.h>
#endif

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

#if HAS_SYSTEMD
struct handle system_take_socket(void)
{
    return handle_of_descriptor(sd_listen_fds(true) == 1 ? SD_LISTEN_FDS_START : -1);
}

void system_notify(const char *state)
{
    sd_notify(0, state);
}
#else
struct handle system_take_socket(void)
{
    if (getenv("LISTEN_FDS") != NULL) {
        log_printf(
            "cannot take a socket: this shaderd was built without systemd (SHADERD_SYSTEMD)");
        exit(EXIT_FAILURE);
    }
    return handle_of_descriptor(-1);
}

void system_notify(const char *state)
{
    (void)state;
}
#endif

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
