#include "proto/posix/own_root.h"

#include <fcntl.h>
#include <linux/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * Since Linux 6.8, this flag asks for a mount id that is higher for each new mount. Older kernels
 * give a mount id that can be reused.
 */
#ifndef STATX_MNT_ID_UNIQUE
#define STATX_MNT_ID_UNIQUE 0x4000U
#endif

struct root own_root(void)
{
    struct statx status = {0};
    syscall(SYS_statx, AT_FDCWD, "/", AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID_UNIQUE, &status);
    return (struct root){status.stx_mnt_id, status.stx_ino,
                         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0};
}
