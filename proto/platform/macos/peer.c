#include "proto/platform/posix/peer.h"

#include <unistd.h>

bool peer_is_this_user(int fd, const char *path)
{
    (void)path;
    uid_t user = 0;
    gid_t group = 0;
    return getpeereid(fd, &user, &group) == 0 && user == geteuid();
}
