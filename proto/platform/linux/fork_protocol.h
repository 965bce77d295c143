/*
 * What a fork server exchanges with the daemon that starts it, and with the clients that call it.
 * All three come from the same build of shaderd. Each message is one SOCK_SEQPACKET packet.
 *
 *   server to daemon   why it cannot serve, as text; or FORK_READY
 *   client to server   struct fork_request, its arguments and variables, and its descriptors
 *   server to client   struct fork_child_status, when the child starts and when it has ended
 *
 * If the server refuses a call, the client never gets the status that says that the child has
 * started. If a client disconnects, the child that runs its command is killed. If the daemon
 * disconnects, the server exits.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/*
 * This variable in the server's environment holds BUILD_NAME, followed by the secret that a client
 * must send in its request.
 */
#define FORK_VARIABLE "SHADERD_FORK_SERVER"
#define FORK_READY "ready"

/* The server's descriptors, after the standard three. */
enum fork_server_fd { FORK_FD_DAEMON = 3, FORK_FD_LISTENER, FORK_FD_LIBRARY };

enum {
    /*
     * A server's address is random text in two parts: the socket's name, which any user can see,
     * and then a secret.
     */
    FORK_NAME_SIZE = 32,
    FORK_SECRET_SIZE = 32,
    FORK_ADDRESS_SIZE = FORK_NAME_SIZE + FORK_SECRET_SIZE,
    FORK_MAX_REQUEST_SIZE = 128 << 10,
    FORK_FD_COUNT = 4, /* descriptors in a request: stdin, stdout, stderr and the working folder */
    /* The exit status of a server that lacked a process or a descriptor. */
    FORK_EXIT_TRY_LATER = 75,
};

/*
 * A view is a process's root folder and namespaces, which decide what file a path names. The
 * server's child cannot switch to the client's view, so the two views must be equal.
 */
struct fork_view {
    struct {
        uint64_t device;
        uint64_t inode;
    } root_and_namespaces[4];
};

struct fork_request {
    char secret[FORK_SECRET_SIZE];
    struct fork_view view;
    uint64_t stack_limit;
    uint32_t umask;
    /* This many of the strings are arguments; the rest are the environment. */
    uint32_t argument_count;
};

struct fork_child_status {
    int32_t has_ended;
    int32_t value; /* the child's wait status if it has ended, and otherwise its process id */
    /*
     * Once the child has ended, these hold the CPU time that it used, and the CPU time that the
     * server took to get ready.
     */
    uint64_t cpu_us;
    uint64_t start_up_us;
};

/* Returns the server's socket address, which is in the abstract namespace and so leaves no file. */
struct sockaddr_un fork_socket_name(const char *address);

static inline const char *fork_secret(const char *address)
{
    return address + FORK_NAME_SIZE;
}

/* Reads this process's view. Returns false if /proc does not show it. */
bool fork_view_read(struct fork_view *view);
