#include "client/exec/request_window.h"

#include "proto/platform/resources.h"

enum {
    USUAL_WIDTH = 64,
    NARROW_WIDTH = 32,
    HELD_PER_WIDTH = 16,
    DESCRIPTORS_PER_COMPILER = 6,
    OTHER_DESCRIPTORS = 8,
};

static size_t capped(const struct request_window *window, size_t width)
{
    return window->callers_width > 0 ? MIN_OF(width, window->callers_width) : width;
}

void request_window_init(struct request_window *window, size_t callers_width,
                         uint64_t descriptor_limit)
{
    const uint64_t spare = MAX_OF(descriptor_limit, OTHER_DESCRIPTORS) - OTHER_DESCRIPTORS;
    const uint64_t compilers = MAX_OF(spare / DESCRIPTORS_PER_COMPILER, 1);
    *window = (struct request_window){.callers_width = callers_width};
    window->usual_width = capped(window, (size_t)MIN_OF(compilers, USUAL_WIDTH));
}

void request_window_close(struct request_window *window)
{
    arena_close(&window->arena);
}

/*
 * A client with few descriptors ignores the daemon's wish for a wider window, because the daemon
 * may ask the client to run a compiler for each open request.
 */
static size_t width_with_daemon(const struct request_window *window)
{
    if (window->usual_width < NARROW_WIDTH)
        return window->usual_width;
    return MAX_OF(window->usual_width, capped(window, window->wanted_width));
}

bool request_window_has_room(struct request_window *window, enum route_kind route)
{
    if (route != ROUTE_DIRECT)
        return window->open_count < width_with_daemon(window);
    /*
     * No daemon hands out job slots on this route, so the client must limit the number of compilers
     * itself.
     */
    if (window->compiler_count == 0)
        window->compiler_count = cpus_available();
    return window->open_count < MIN_OF(window->usual_width, window->compiler_count);
}

size_t request_window_max_held(const struct request_window *window)
{
    return HELD_PER_WIDTH * MAX_OF(width_with_daemon(window), (size_t)USUAL_WIDTH);
}

void request_window_add(struct request_window *window, struct task *task)
{
    for (task->id = 0; request_window_task(window, task->id) != NULL;)
        task->id++;
    if (task->id == window->by_id.count)
        VEC_PUSH(&window->arena, &window->by_id, (struct open_request){0});
    window->by_id.items[task->id].task = task;
    window->open_count++;
}

bool request_window_remove(struct request_window *window, const struct task *task)
{
    const bool was_cancelled = window->by_id.items[task->id].is_cancelled;
    window->by_id.items[task->id] = (struct open_request){0};
    window->open_count--;
    return was_cancelled;
}

struct task *request_window_task(const struct request_window *window, size_t id)
{
    return id < window->by_id.count ? window->by_id.items[id].task : NULL;
}
