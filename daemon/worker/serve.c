#include "daemon/worker/serve.h"

#include "build_config.h"
#include "proto/base/clock.h"
#include "proto/base/file.h"
#include "proto/base/mem.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_SIZE = 256 << 10, SLICE_NS = 100000000 };

static int reply_fd = -1;
static struct buf input;

/*
 * A hit must not wait for a compile's time slice to end. Since Linux 6.12, a process that wakes can
 * take the CPU from one that has asked for longer slices. A higher nice value would do that too,
 * but would starve the shaders beside a C++ build.
 */
static void yield_to_short_work(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {sizeof attributes, SCHED_BATCH, .nice = getpriority(PRIO_PROCESS, 0),
                    .runtime_ns = SLICE_NS};
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void serve_start(int argc, char **argv)
{
    if (argc < 2 || !text_equal(argv[1], BUILD_NAME)) {
        fputs("This program is started by shaderd " BUILD_NAME ".\n", stderr);
        exit(WORKER_EXIT_CANNOT_START);
    }
    /* A compile that hangs must not outlive a daemon that was killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Ctrl-C only drains a daemon in the foreground. (A new session would be scheduled apart.) */
    setpgid(0, 0);

    /* glslang recurses on the depth of an expression. The main stack grows up to this limit. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < LIMIT_WORKER_STACK_SIZE) {
        stack.rlim_cur = MIN_OF((rlim_t)LIMIT_WORKER_STACK_SIZE, stack.rlim_max);
        setrlimit(RLIMIT_STACK, &stack);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    yield_to_short_work();

    /* Keep whatever the compiler prints out of the answers. */
    reply_fd = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static bool receive(struct arena *arena, struct frame *frame)
{
    for (;;) {
        struct slice rest = buf_slice(&input);
        const enum frame_status status = frame_take(&rest, frame);
        if (status == FRAME_READY) {
            frame->payload = arena_copy(arena, frame->payload);
            buf_consume(&input, input.size - rest.size);
            return true;
        }
        const ssize_t count = read(STDIN_FILENO, buf_reserve(&input, READ_SIZE), READ_SIZE);
        if (status == FRAME_TOO_LARGE || count == 0 || (count < 0 && errno != EINTR))
            return false;
        input.size += count > 0 ? (size_t)count : 0;
    }
}

static void send_or_exit(struct buf *frames)
{
    if (file_write_fd(reply_fd, buf_slice(frames)) != 0)
        _exit(EXIT_FAILURE);
    buf_close(frames);
}

int serve_loop(serve_fn *answer)
{
    struct arena arena = {0};
    for (struct frame frame; receive(&arena, &frame); arena_close(&arena)) {
        const uint64_t started_us = clock_now_us();
        struct result result = answer(&arena, frame);
        result.compile_us = clock_now_us() - started_us;
        result.diagnostics.size = MIN_OF(result.diagnostics.size, (size_t)LIMIT_REQUEST_SIZE);
        struct buf done = {0};
        message_put_done(&done, &result);
        send_or_exit(&done);
    }
    return EXIT_SUCCESS;
}

struct slice serve_ask_optimized(struct arena *arena, struct slice front_end_output)
{
    const struct hash hash = hash_of(front_end_output);
    struct buf question = {0};
    const size_t start = frame_begin(&question, MESSAGE_OPTIMIZING);
    wire_put_bytes(&question, SLICE_OVER(hash));
    frame_end(&question, start, 0);
    send_or_exit(&question);

    struct frame frame;
    if (!receive(arena, &frame) || frame.type != MESSAGE_OPTIMIZED)
        _exit(EXIT_FAILURE);
    return frame.payload;
}
