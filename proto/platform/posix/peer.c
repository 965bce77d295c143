#include "proto/platform/posix/peer.h"

#include <sys/stat.h>
#include <unistd.h>

/*
 * POSIX cannot identify a socket's peer, so the socket's file is checked instead. A client checks
 * the file's owner, who is the listener's user. The listener needs no check, because the file's
 * mode keeps other users from connecting.
 */
bool peer_is_this_user(int fd, const char *path)
{
    (void)fd;
    struct stat status;
    return path == NULL || (stat(path, &status) == 0 && status.st_uid == geteuid());
}
