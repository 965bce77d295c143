/*
 * The flow control of a batch. The window gives an id to each request that is under way, and says
 * when there is room for another. Its width is the number of requests that may be under way at
 * once. It does no input or output.
 */
#pragma once

#include "client/exec/route.h"

/* What one id stands for. */
struct open_request {
    struct task *task; /* null if the id is free */
    bool is_cancelled; /* the id of a cancelled request is in use until the daemon has replied */
};

struct request_window {
    size_t usual_width;
    size_t callers_width;  /* the caller's cap on the other two widths; 0 means no cap */
    size_t wanted_width;   /* the width that the daemon asks for; may exceed the usual one */
    size_t compiler_count; /* how many compilers may run at once without a daemon; 0 until needed */
    VEC(struct open_request) by_id;
    size_t open_count;
    struct arena arena;
};

/*
 * Initializes the window. `descriptor_limit` caps the width too, because the client may have to run
 * a compiler for each open request.
 */
void request_window_init(struct request_window *window, size_t callers_width,
                         uint64_t descriptor_limit);
void request_window_close(struct request_window *window);

/* Returns whether one more request may be sent on a route of that kind. */
bool request_window_has_room(struct request_window *window, enum route_kind route);

/*
 * Returns how many tasks the batch may hold, including finished tasks that cannot be handed back
 * until an earlier task is done.
 */
size_t request_window_max_held(const struct request_window *window);

/* Gives the task the lowest free id. */
void request_window_add(struct request_window *window, struct task *task);

/* Frees the task's id, and returns whether its request had been cancelled. */
bool request_window_remove(struct request_window *window, const struct task *task);

/* Returns the task that has this id, or null. */
struct task *request_window_task(const struct request_window *window, size_t id);
