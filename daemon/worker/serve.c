#include "daemon/worker/serve.h"

#include "build_config.h"
#include "daemon/worker/system.h"
#include "daemon/worker/zeroed_new.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"
#include "proto/platform/process.h"

#include <stdio.h>
#include <stdlib.h>

enum { READ_SIZE = 256 << 10 };

static struct handle replies;
static struct buf input;
static serve_job_fn *compile_job;

void serve_start(int argc, char **argv)
{
    if (argc < 2 || !text_equal(argv[1], BUILD_NAME)) {
        fputs("This program is started by shaderd " BUILD_NAME ".\n", stderr);
        exit(WORKER_EXIT_CANNOT_START);
    }

    replies = system_init_worker();
#ifdef USE_BUMP_HEAP
    zeroed_new_init();
#endif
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
        size_t count = 0;
        handle_read(handle_stdin(), buf_reserve(&input, READ_SIZE), READ_SIZE, &count);
        if (status == FRAME_TOO_LARGE || count == 0)
            return false;
        input.size += count;
    }
}

static void send_or_exit(struct buf *frames)
{
    if (handle_write(replies, buf_slice(frames)) != 0)
        _Exit(EXIT_FAILURE);
    buf_close(frames);
}

int serve_loop(serve_fn *answer)
{
    struct arena arena = {0};
    uint64_t reported_cpu_us = 0;
    for (struct frame frame; receive(&arena, &frame); arena_close(&arena)) {
        const uint64_t started_us = clock_now_us();
        struct result result = answer(&arena, frame);
        result.compile_us = clock_now_us() - started_us;
        result.cpu_us = clock_cpu_us() - reported_cpu_us;
        reported_cpu_us += result.cpu_us;
        result.diagnostics.size = MIN_OF(result.diagnostics.size, (size_t)LIMIT_REQUEST_SIZE);
        struct buf done = {0};
        message_put_done(&done, &result);
        send_or_exit(&done);
    }
    return EXIT_SUCCESS;
}

struct result serve_malformed_job(void)
{
    return (struct result){.outcome = OUTCOME_FAULT, .cause = "the request is malformed"};
}

static struct result answer_job(struct arena *arena, struct frame frame)
{
    struct wire_reader reader = {.rest = frame.payload};
    struct request request;
    request_decode(&reader, arena, NULL, &request);
    if (frame.type != MESSAGE_JOB || !wire_finished(&reader) || request.files.count == 0)
        return serve_malformed_job();
    process_cap_memory(NULL, request.limits.max_memory);
    return compile_job(arena, &request);
}

int serve_jobs(serve_job_fn *compile)
{
    compile_job = compile;
    return serve_loop(answer_job);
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
        _Exit(EXIT_FAILURE);
    return frame.payload;
}
