#include "proto/platform/stream.h"

#include "proto/base/mem.h"
#include "proto/platform/windows/pipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SEND_SIZE = 256 << 10 };

/*
 * A pipe cannot say how much it has room for. stream_send() therefore copies the data to `bytes`
 * and starts an overlapped write, which completes in the background. One write is pending at most.
 */
struct stream_state {
    OVERLAPPED write;
    OVERLAPPED read;
    bool is_writing;
    char bytes[SEND_SIZE];
};

static struct stream_state *state_of(struct stream *stream)
{
    if (stream->state == NULL) {
        stream->state = MEM_NEW(struct stream_state);
        stream->state->write.hEvent = mem_check(CreateEventW(NULL, TRUE, TRUE, NULL));
        stream->state->read.hEvent = mem_check(CreateEventW(NULL, TRUE, FALSE, NULL));
    }
    return stream->state;
}

static bool is_under_way(bool has_completed)
{
    return has_completed || GetLastError() == ERROR_IO_PENDING;
}

/* Cancels the operation and waits for its end, so that its OVERLAPPED can be reused or freed. */
static void cancel(HANDLE pipe, OVERLAPPED *operation)
{
    CancelIoEx(pipe, operation);
    GetOverlappedResult(pipe, operation, &(DWORD){0}, TRUE);
}

int stream_make_pair(struct handle *ours, struct handle *theirs, bool do_theirs_block)
{
    struct arena arena = {0};
    const char *name = win32_random_name(&arena);
    int error = pipe_create(name, true, ours);
    if (error == 0)
        error = pipe_open(name, !do_theirs_block, theirs);
    if (error != 0)
        handle_close(ours);
    arena_close(&arena);
    return error;
}

int stream_send(struct stream *stream, const struct slice *parts, size_t count, size_t *sent)
{
    struct stream_state *state = state_of(stream);
    HANDLE pipe = win32_of(stream->handle);
    *sent = 0;
    if (state->is_writing && !GetOverlappedResult(pipe, &state->write, &(DWORD){0}, FALSE))
        return GetLastError() == ERROR_IO_INCOMPLETE ? EAGAIN : EPIPE;
    for (size_t i = 0; i < count && *sent < SEND_SIZE; i++) {
        const size_t size = MIN_OF(parts[i].size, SEND_SIZE - *sent);
        memcpy(state->bytes + *sent, parts[i].data, size);
        *sent += size;
    }
    state->is_writing =
        is_under_way(WriteFile(pipe, state->bytes, (DWORD)*sent, NULL, &state->write));
    return state->is_writing ? 0 : EPIPE;
}

/* Waits, and returns whether `event` came first. `event` and `others` may each be null. */
static bool await(HANDLE event, const struct other_handles *others, int timeout_ms)
{
    HANDLE all[1 + STREAM_MAX_OTHERS] = {event};
    DWORD count = event != NULL;
    for (size_t i = 0; others != NULL && i < others->count; i++)
        all[count++] = win32_of(others->items[i]);
    if (count == 0) {
        Sleep((DWORD)timeout_ms);
        return false;
    }
    return WaitForMultipleObjects(count, all, FALSE, (DWORD)timeout_ms) == WAIT_OBJECT_0 &&
           event != NULL;
}

bool stream_wait(struct stream *stream, enum stream_event event, const struct other_handles *others,
                 int timeout_ms)
{
    HANDLE pipe = win32_of(stream->handle);
    if (pipe == NULL)
        return await(NULL, others, timeout_ms);
    struct stream_state *state = state_of(stream);
    if (event == STREAM_WRITABLE)
        return await(state->write.hEvent, others, timeout_ms);
    /* A read of no bytes completes when bytes arrive, and loses no data if it is cancelled. */
    if (ReadFile(pipe, &(char){0}, 0, NULL, &state->read) || !is_under_way(false))
        return true;
    const bool is_ready = await(state->read.hEvent, others, timeout_ms);
    cancel(pipe, &state->read);
    return is_ready;
}

int stream_receive(struct stream *stream, char *data, size_t room, size_t *count)
{
    OVERLAPPED *read = &state_of(stream)->read;
    HANDLE pipe = win32_of(stream->handle);
    DWORD waiting = 0;
    DWORD done = 0;
    *count = 0;
    if (!PeekNamedPipe(pipe, NULL, 0, NULL, &waiting, NULL))
        return EPIPE;
    if (waiting == 0)
        return EAGAIN;
    if (!is_under_way(ReadFile(pipe, data, (DWORD)MIN_OF(room, waiting), NULL, read)) ||
        !GetOverlappedResult(pipe, read, &done, TRUE))
        return EPIPE;
    *count = done;
    return 0;
}

void stream_close(struct stream *stream)
{
    struct stream_state *state = stream->state;
    if (state != NULL) {
        if (state->is_writing)
            cancel(win32_of(stream->handle), &state->write);
        CloseHandle(state->write.hEvent);
        CloseHandle(state->read.hEvent);
        free(state);
    }
    handle_close(&stream->handle);
    stream->state = NULL;
}
