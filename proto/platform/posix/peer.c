#include "proto/platform/posix/peer.h"

#include <sys/stat.h>
#include <unistd.h>

/*
 * POSIX cannot name a socket's peer, so the socket's file decides. The listener's user owns the
 * file, and the file's mode keeps other users from connecting.
 */
bool peer_is_this_user(int fd, const char *path)
{
    (void)fd;
    struct stat status;
    return path == NULL || (stat(path, &status) == 0 && status.st_uid == geteuid());
}
