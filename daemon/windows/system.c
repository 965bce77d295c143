#include "daemon/system.h"

#include "proto/platform/self.h"
#include "proto/platform/windows/crash.h"
#include "proto/platform/windows/job.h"

#include <errno.h>
#include <io.h>

void system_init(void)
{
    self_init_client();
    /*
     * Put the daemon in a job object, so that its workers are killed with it. libuv's own job
     * object is not enough: libuv adds a worker only after creating it, and the daemon may be
     * killed in between.
     */
    job_own_family();
}

struct handle system_take_socket(void)
{
    return (struct handle){0};
}

void system_notify(const char *state)
{
    (void)state;
}

uv_file system_file_of(struct handle handle)
{
    return uv_open_osfhandle(win32_of(handle));
}

void system_close_file(uv_file file)
{
    _close(file);
}

void system_keep_open(const uv_pipe_t *pipe)
{
    DuplicateHandle(GetCurrentProcess(), pipe->handle, GetCurrentProcess(), &(HANDLE){NULL}, 0,
                    FALSE, DUPLICATE_SAME_ACCESS);
}

int system_error_of(int uv_error)
{
    switch (uv_error) {
    case 0:
        return 0;
    case UV_ENOENT:
        return ENOENT;
    case UV_EACCES:
    case UV_EPERM:
        return EACCES;
    case UV_EAGAIN:
    case UV_EBUSY:
    case UV_EMFILE:
    case UV_ENOMEM:
        return EAGAIN;
    default:
        return EIO;
    }
}

struct process_end system_end_of(int64_t status, int signal)
{
    (void)signal;
    return crash_judge((uint32_t)status);
}
