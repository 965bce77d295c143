/*
 * One instance of the named pipe waits for a client, and a thread of the system's pool wakes the
 * loop when a client has connected. libuv's listener is not used, because it cannot be given an
 * access control list.
 */
#include "daemon/listener.h"

#include "proto/base/mem.h"
#include "proto/platform/resources.h"
#include "proto/platform/windows/pipe.h"

#include <stdlib.h>

struct listener_state {
    uv_async_t wake;
    struct listener *listener;
    char name[MAX_PATH];
    struct handle instance;
    OVERLAPPED connect;
    HANDLE watch;
    bool is_connecting;
};

static void CALLBACK on_signalled(void *context, BOOLEAN has_timed_out)
{
    (void)has_timed_out;
    struct listener_state *state = context;
    ResetEvent(state->connect.hEvent);
    uv_async_send(&state->wake);
}

static void start_connecting(struct listener_state *state)
{
    state->is_connecting = !ConnectNamedPipe(win32_of(state->instance), &state->connect) &&
                           GetLastError() == ERROR_IO_PENDING;
    if (!state->is_connecting)
        uv_async_send(&state->wake);
}

static void on_wake(uv_async_t *wake)
{
    struct listener_state *state = CONTAINER_OF(wake, struct listener_state, wake);
    struct listener *listener = state->listener;
    if (state->is_connecting && !HasOverlappedIoCompleted(&state->connect))
        return;
    state->is_connecting = false;
    /*
     * Create the next instance first, so that the pipe's name always exists. If that fails, the
     * client keeps waiting.
     */
    const struct handle stream = state->instance;
    struct handle next;
    if (listener->room == 0 || pipe_create(state->name, false, &next) != 0)
        return;
    state->instance = next;
    start_connecting(state);
    listener->room--;
    listener->on_client(listener, stream);
}

static void drop_instance(struct listener_state *state)
{
    if (state->is_connecting) {
        CancelIoEx(win32_of(state->instance), &state->connect);
        while (!HasOverlappedIoCompleted(&state->connect))
            SleepEx(1, TRUE);
    }
    state->is_connecting = false;
    handle_close(&state->instance);
}

bool listener_replace(struct listener *listener, struct handle socket)
{
    struct listener_state *state = listener->state;
    drop_instance(state);
    state->instance = socket;
    if (!pipe_get_name(socket, state->name, sizeof state->name))
        return false;
    start_connecting(state);
    return true;
}

void listener_init(struct listener *listener, uv_loop_t *loop, struct handle socket,
                   void (*on_client)(struct listener *listener, struct handle stream))
{
    *listener =
        (struct listener){.room = resources_handle_limit().soft / 2, .on_client = on_client};
    if (!handle_is_open(socket))
        return;
    struct listener_state *state = listener->state = MEM_NEW(struct listener_state);
    state->listener = listener;
    state->connect.hEvent = mem_check(CreateEventW(NULL, TRUE, FALSE, NULL));
    uv_async_init(loop, &state->wake, on_wake);
    if (!RegisterWaitForSingleObject(&state->watch, state->connect.hEvent, on_signalled, state,
                                     INFINITE, WT_EXECUTEINWAITTHREAD) ||
        !listener_replace(listener, socket))
        listener_close(listener);
}

void listener_give_back(struct listener *listener)
{
    listener->room++;
    listener_resume(listener);
}

void listener_resume(struct listener *listener)
{
    if (listener->state != NULL && !listener->state->is_connecting)
        uv_async_send(&listener->state->wake);
}

static void on_closed(uv_handle_t *wake)
{
    free(CONTAINER_OF(wake, struct listener_state, wake));
}

void listener_close(struct listener *listener)
{
    struct listener_state *state = listener->state;
    if (state == NULL)
        return;
    UnregisterWaitEx(state->watch, INVALID_HANDLE_VALUE);
    drop_instance(state);
    CloseHandle(state->connect.hEvent);
    uv_close((uv_handle_t *)&state->wake, on_closed);
    listener->state = NULL;
}
