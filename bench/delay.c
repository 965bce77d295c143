/*
 * bench-delay PORT MILLISECONDS: a proxy for PORT on loopback, which delays all bytes by
 * MILLISECONDS in each direction. It prints its own port, and runs until it is killed.
 */
#include "bench/lines.h"
#include "proto/base/list.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* One end of a proxied connection. A benchmark makes few connections, so these are never freed. */
struct end {
    uv_tcp_t socket;
    uv_connect_t connect;
    struct end *other;
};

struct packet {
    uv_write_t write;
    struct list link;
    struct end *to;
    uint64_t due_ms;
    size_t size;
    char bytes[];
};

static struct {
    struct sockaddr_in target;
    uint64_t delay_ms;
    struct list held; /* of packets, the earliest first */
    uv_timer_t timer;
} proxy;

static void on_written(uv_write_t *write, int status)
{
    (void)status;
    free(CONTAINER_OF(write, struct packet, write));
}

static void send_due(uv_timer_t *timer)
{
    while (!list_is_empty(&proxy.held)) {
        struct packet *packet = CONTAINER_OF(proxy.held.next, struct packet, link);
        if (packet->due_ms > uv_now(timer->loop)) {
            uv_timer_start(timer, send_due, packet->due_ms - uv_now(timer->loop), 0);
            return;
        }
        list_shift(&proxy.held);
        const uv_buf_t bytes = uv_buf_init(packet->bytes, (unsigned)packet->size);
        if (uv_write(&packet->write, (uv_stream_t *)&packet->to->socket, &bytes, 1, on_written) !=
            0)
            free(packet);
    }
}

static void on_allocate(uv_handle_t *socket, size_t suggested, uv_buf_t *room)
{
    static char input[1 << 18];
    (void)socket, (void)suggested;
    *room = uv_buf_init(input, sizeof input);
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *room)
{
    struct end *from = CONTAINER_OF(socket, struct end, socket);
    if (count < 0) {
        uv_close((uv_handle_t *)&from->socket, NULL);
        uv_close((uv_handle_t *)&from->other->socket, NULL);
    }
    if (count <= 0)
        return;
    struct packet *packet = mem_resize(NULL, sizeof *packet + (size_t)count);
    *packet = (struct packet){
        .to = from->other, .due_ms = uv_now(socket->loop) + proxy.delay_ms, .size = (size_t)count};
    memcpy(packet->bytes, room->base, packet->size);
    list_append(&proxy.held, &packet->link);
    if (!uv_is_active((uv_handle_t *)&proxy.timer))
        uv_timer_start(&proxy.timer, send_due, proxy.delay_ms, 0);
}

static void on_connected(uv_connect_t *connect, int status)
{
    struct end *far = CONTAINER_OF(connect, struct end, connect);
    if (status != 0)
        bench_fail("the server", uv_strerror(status));
    uv_read_start((uv_stream_t *)&far->socket, on_allocate, on_read);
    uv_read_start((uv_stream_t *)&far->other->socket, on_allocate, on_read);
}

static struct end *new_end(uv_loop_t *loop)
{
    struct end *end = MEM_NEW(struct end);
    uv_tcp_init(loop, &end->socket);
    uv_tcp_nodelay(&end->socket, 1);
    return end;
}

static void on_client(uv_stream_t *listener, int status)
{
    struct end *near = new_end(listener->loop);
    struct end *far = new_end(listener->loop);
    near->other = far;
    far->other = near;
    if (status != 0 || uv_accept(listener, (uv_stream_t *)&near->socket) != 0 ||
        uv_tcp_connect(&far->connect, &far->socket, (const struct sockaddr *)&proxy.target,
                       on_connected) != 0)
        bench_fail("a client", "it cannot be connected");
}

int main(int argc, char **argv)
{
    uint64_t port = 0;
    if (argc != 3 || !text_to_number(argv[1], 10, UINT16_MAX, &port) ||
        !text_to_number(argv[2], 10, INT32_MAX, &proxy.delay_ms))
        bench_fail("usage", "bench-delay PORT MILLISECONDS");
    signal(SIGPIPE, SIG_IGN);
    uv_loop_t *loop = uv_default_loop();
    list_init(&proxy.held);
    uv_timer_init(loop, &proxy.timer);
    uv_ip4_addr("127.0.0.1", (int)port, &proxy.target);

    struct sockaddr_in own;
    uv_tcp_t listener;
    uv_ip4_addr("127.0.0.1", 0, &own);
    uv_tcp_init(loop, &listener);
    if (uv_tcp_bind(&listener, (const struct sockaddr *)&own, 0) != 0 ||
        uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_client) != 0)
        bench_fail("loopback", "it cannot be listened on");
    uv_tcp_getsockname(&listener, (struct sockaddr *)&own, &(int){sizeof own});
    printf("%d\n", ntohs(own.sin_port));
    fflush(stdout);
    return uv_run(loop, UV_RUN_DEFAULT);
}
