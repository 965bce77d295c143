#include "proto/platform/posix/peer.h"

#include <sys/socket.h>
#include <unistd.h>

bool peer_is_this_user(int fd, const char *path)
{
    (void)path;
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.uid == geteuid();
}
