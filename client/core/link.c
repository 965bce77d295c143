#include "client/core/link.h"

#include "build_config.h"
#include "client/core/dial.h"
#include "proto/base/clock.h"
#include "proto/base/file.h"
#include "proto/base/mem.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SILENCE_MS = 500, /* after which the daemon's heartbeat is checked */
    READ_SIZE = 256 << 10,
};

void link_init(struct link *link)
{
    *link = (struct link){.fd = -1};
}

void link_close(struct link *link)
{
    file_close(&link->fd);
    arena_close(&link->arena);
    buf_close(&link->input);
    link_init(link);
}

static uint64_t given(const struct settings *settings, enum setting setting)
{
    return settings_is_given(settings, setting) ? settings_number(settings, setting) : 0;
}

static int greet(struct link *link, const struct setup *setup, struct dialed dialed)
{
    const int fd = file_lift(dialed.fd);
    if (fd < 0)
        return -fd;
    *link = (struct link){
        .fd = fd,
        .folder = setup->folder,
        .machine = dialed.machine,
        .has_started_daemon = dialed.has_started,
        .heard_us = clock_now_us(),
    };
    const struct settings *settings = &setup->settings;
    /* A compile and its retry end within this, and a private daemon has no other work. */
    link->patience_ms = 2 * settings_number(settings, SETTING_TIMEOUT) + LIMIT_STALL_MS;
    struct hello hello = {
        .build = BUILD_NAME,
        .jobs = given(settings, SETTING_JOBS),
        .max_size = given(settings, SETTING_MAX_SIZE),
        .idle_timeout_ms = given(settings, SETTING_IDLE_TIMEOUT),
        .is_nested = setup->is_nested,
        .circumstances = circumstances_of_self(),
    };
    if (!settings_is_on(settings, SETTING_DISABLE))
        hello.remote = remote_config_from(settings, &link->arena);
    struct buf frames = {0};
    message_put_hello(&frames, &hello);
    link_queue(link, &frames);
    return 0;
}

int link_open_running(struct link *link, const struct setup *setup)
{
    return greet(link, setup, dial_running(setup));
}

int link_open_shared(struct link *link, const struct setup *setup)
{
    return greet(link, setup, dial_shared(setup));
}

int link_open_private(struct link *link, const struct setup *setup)
{
    return greet(link, setup, dial_private(setup));
}

static void queue_bytes(struct link *link, struct slice bytes)
{
    if (bytes.size > 0)
        VEC_PUSH(&link->arena, &link->queue, (struct iovec){mem_unconst(bytes.data), bytes.size});
}

void link_queue(struct link *link, struct buf *frames)
{
    queue_bytes(link, arena_take(&link->arena, frames));
}

void link_queue_frame(struct link *link, enum message_type type, struct slice payload)
{
    struct buf header = {0};
    frame_end(&header, frame_begin(&header, type), payload.size);
    link_queue(link, &header);
    queue_bytes(link, payload);
}

/* Sets `is_ready` if `events` came on the link. */
static enum link_status await(struct link *link, short events, int other_fd, int timeout_ms,
                              bool *is_ready)
{
    struct pollfd fds[] = {{link->fd, events, 0}, {other_fd, POLLIN, 0}};
    poll(fds, COUNT_OF(fds), timeout_ms < 0 ? SILENCE_MS : MIN_OF(timeout_ms, SILENCE_MS));
    *is_ready = fds[0].revents != 0;
    const uint64_t now_us = clock_now_us();
    if (!*is_ready && now_us - link->heard_us < (uint64_t)SILENCE_MS * 1000)
        return LINK_SOUND;
    link->silent_ms = *is_ready ? 0 : link->silent_ms + SILENCE_MS;
    link->heard_us = now_us;
    if (*is_ready)
        return LINK_SOUND;
    if (link->machine == 0)
        return link->silent_ms < link->patience_ms ? LINK_SOUND : LINK_HUNG;
    return dial_is_beating(link->folder, link->machine) ? LINK_SOUND : LINK_HUNG;
}

static void skip_sent(struct msghdr *message, size_t sent)
{
    for (; message->msg_iovlen > 0 && sent >= message->msg_iov->iov_len; message->msg_iovlen--)
        sent -= message->msg_iov++->iov_len;
    if (sent > 0)
        *message->msg_iov = (struct iovec){(char *)message->msg_iov->iov_base + sent,
                                           message->msg_iov->iov_len - sent};
}

/* The daemon never waits for a client to read, so sending without reading cannot deadlock. */
enum link_status link_flush(struct link *link)
{
    enum link_status status = LINK_SOUND;
    struct msghdr rest = {.msg_iov = link->queue.items, .msg_iovlen = link->queue.count};
    while (rest.msg_iovlen > 0 && status == LINK_SOUND) {
        struct msghdr part = rest;
        part.msg_iovlen = MIN_OF(rest.msg_iovlen, (size_t)IOV_MAX);
        const ssize_t sent = sendmsg(link->fd, &part, MSG_NOSIGNAL);
        bool is_ready = false;
        if (sent >= 0)
            skip_sent(&rest, (size_t)sent);
        else
            status = errno == EAGAIN || errno == EINTR ? await(link, POLLOUT, -1, -1, &is_ready)
                                                       : LINK_LOST;
    }
    arena_close(&link->arena);
    link->queue.count = link->queue.capacity = 0;
    return status;
}

enum link_status link_wait(struct link *link, int other_fd, int timeout_ms)
{
    bool is_ready = false;
    const enum link_status status = await(link, POLLIN, other_fd, timeout_ms, &is_ready);
    if (!is_ready)
        return status;
    if (link->taken > 0)
        buf_consume(&link->input, link->taken);
    link->taken = 0;
    const ssize_t count = read(link->fd, buf_reserve(&link->input, READ_SIZE), READ_SIZE);
    link->input.size += count > 0 ? (size_t)count : 0;
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR)) ? LINK_SOUND : LINK_LOST;
}

bool link_next(struct link *link, struct frame *frame)
{
    struct slice rest = slice_after(buf_slice(&link->input), link->taken);
    while (frame_take(&rest, frame) == FRAME_READY) {
        link->taken = link->input.size - rest.size;
        struct buf answer = {0};
        if (!message_answer(&answer, *frame))
            return true;
        link_queue(link, &answer);
    }
    return false;
}
