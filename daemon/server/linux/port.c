#include "daemon/server/linux/port.h"
#include "daemon/system.h"
#include "proto/platform/posix/descriptor.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

static const char *bind_address(struct port *port, struct arena *arena, const char *address)
{
    const char *colon = strrchr(address, ':');
    uint64_t number = 0;
    if (colon == NULL || !text_to_number(colon + 1, 10, UINT16_MAX, &number))
        return arena_printf(arena, "--listen takes HOST:PORT, such as 127.0.0.1:7878, and not '%s'",
                            address);
    struct slice host = {address, (size_t)(colon - address)};
    if (host.size >= 2 && host.data[0] == '[')
        host = (struct slice){host.data + 1, host.size - 2};

    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    const int status =
        getaddrinfo(host.size > 0 ? arena_copy(arena, host).data : NULL, colon + 1, &hints, &found);
    if (status != 0)
        return arena_printf(arena, "cannot listen on %s: %s", address, gai_strerror(status));
    port->fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const bool is_bound =
        port->fd >= 0 &&
        setsockopt(port->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(port->fd, found->ai_addr, found->ai_addrlen) == 0;
    const int error = errno;
    freeaddrinfo(found);
    return is_bound ? NULL
                    : arena_printf(arena, "cannot listen on %s: %s", address, strerror(error));
}

void port_close(struct port *port)
{
    if (port->fd >= 0)
        close(port->fd);
    port->fd = -1;
}

const char *port_bind(struct port *port, struct arena *arena, const char *address)
{
    *port = (struct port){.fd = descriptor_of(system_take_socket())};
    const char *problem = port->fd < 0 ? bind_address(port, arena, address) : NULL;
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST];
    char service[NI_MAXSERV];
    if (problem == NULL && (getsockname(port->fd, (struct sockaddr *)&bound, &size) != 0 ||
                            getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, service,
                                        sizeof service, NI_NUMERICHOST | NI_NUMERICSERV) != 0))
        problem = "the socket that was passed is not a network socket";
    if (problem != NULL) {
        port_close(port);
        return problem;
    }
    port->is_loopback = text_after(host, "127.") != NULL || text_equal(host, "::1");
    port->name = bound.ss_family == AF_INET6 ? arena_printf(arena, "[%s]:%s", host, service)
                                             : arena_printf(arena, "%s:%s", host, service);
    return NULL;
}
