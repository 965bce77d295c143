/*
 * Accepts clients. Out of descriptors, libuv would accept and drop them; here they wait in the
 * socket's backlog instead.
 */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct listener {
    uv_poll_t poll;
    int fd;      /* -1 once closed */
    size_t room; /* for more connections */
    void (*on_client)(struct listener *listener, int fd);
};

/* Takes `fd`, which may be -1 for a listener that accepts nobody. */
void listener_init(struct listener *listener, uv_loop_t *loop, int fd,
                   void (*on_client)(struct listener *listener, int fd));

/* A connection has closed. */
void listener_give_back(struct listener *listener);

/* Tries again after a shortage of descriptors. */
void listener_resume(struct listener *listener);

/* Takes `fd`, and accepts on it from now on. False if it is negative, or cannot be used. */
bool listener_replace(struct listener *listener, int fd);

/* May be called more than once. */
void listener_close(struct listener *listener);
