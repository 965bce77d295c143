#include "client/core/route.h"

#include "proto/base/log.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LOSSES = 3 };

void route_init(struct route *route, const struct setup *setup)
{
    const bool is_disabled = settings_is_on(&setup->settings, SETTING_DISABLE);
    *route = (struct route){.setup = setup, .kind = is_disabled ? ROUTE_PRIVATE : ROUTE_SHARED};
    link_init(&route->link);
}

static void clear_sent(struct route *route)
{
    table_close(&route->sent);
    arena_close(&route->sent_arena);
    route->sent_size = 0;
}

void route_close(struct route *route)
{
    link_close(&route->link);
    clear_sent(route);
}

void route_fail(struct route *route, enum link_status status, const char *problem)
{
    log_printf("%s", problem);
    snprintf(route->problem, sizeof route->problem, "%s", problem);
    route_close(route);
    if (status == LINK_LOST && ++route->losses < MAX_LOSSES)
        return;
    route->kind = route->kind == ROUTE_SHARED ? ROUTE_PRIVATE : ROUTE_DIRECT;
    route->losses = 0;
}

void route_open(struct route *route)
{
    while (route->kind != ROUTE_DIRECT && route->link.fd < 0) {
        const int error = route->kind == ROUTE_SHARED
                              ? link_open_shared(&route->link, route->setup)
                              : link_open_private(&route->link, route->setup);
        if (error != 0) {
            char problem[sizeof route->problem];
            snprintf(problem, sizeof problem, "cannot start the daemon: %s", strerror(error));
            route_fail(route, LINK_HUNG, problem);
        }
    }
}

void route_forget(struct route *route)
{
    if (route->sent.count > 0)
        link_queue_frame(&route->link, MESSAGE_FORGET, SLICE(""));
    clear_sent(route);
}

static void send_content(struct route *route, struct content *content)
{
    const uintptr_t address = (uintptr_t)content;
    uint32_t *id = table_get(&route->sent, SLICE_OVER(address));
    if (id == NULL) {
        id = ARENA_NEW(&route->sent_arena, uint32_t, 1);
        *id = (uint32_t)route->sent.count;
        table_put(&route->sent, SLICE_OVER(address), id);
        route->sent_size += content->bytes.size + WIRE_HEADER_SIZE;
        link_queue_frame(&route->link, MESSAGE_CONTENT, content->bytes);
    }
    content->id = *id;
}

void route_send(struct route *route, const struct task *task)
{
    if (route->sent_size > LIMIT_REQUEST_SIZE)
        route_forget(route);
    for (size_t i = 0; i < task->request.files.count; i++)
        send_content(route, task->request.files.items[i].content);
    struct buf frames = {0};
    message_put_compile(&frames, task->id, &task->request);
    link_queue(&route->link, &frames);
}
