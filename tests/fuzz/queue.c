/* What a helper reads from the queue, and what a client reads back. */
#include "daemon/queue/messages.h"
#include "daemon/queue/roster.h"
#include "proto/glslc_options.h"
#include "tests/fuzz/fuzz.h"

static struct slice any_digest(struct content *content)
{
    static const struct sha256 digest;
    (void)content;
    return SLICE_OVER(digest);
}

/* A job that is accepted must be one that a worker takes, and must survive another encoding. */
static void read_job(struct arena *arena, struct slice message)
{
    struct queue_job job;
    if (!queue_job_decode(message, DIALECT_GLSLC, arena, &job))
        return;
    struct content content = {.bytes = SLICE("text")};
    for (size_t i = 0; i < job.request.files.count; i++)
        job.request.files.items[i].content = &content;
    assert(queue_can_carry(&job.request) && job.request.toolchain.path == NULL);
    assert(options_from_flags(&(struct options){0}, arena, &job.request.flags));
    struct walk walk;
    walk_init(&walk, arena, &job.request);
    walk_everything(&walk);

    struct buf out = {0};
    struct request request;
    request_encode(&out, &job.request, CONTENT_INLINE);
    struct wire_reader reader = {.rest = arena_take(arena, &out)};
    request_decode(&reader, arena, NULL, &request);
    assert(wire_finished(&reader));

    struct queue_job copy;
    queue_job_encode(&out, job.client, job.id, &job.request, any_digest);
    assert(queue_job_decode(arena_take(arena, &out), DIALECT_GLSLC, arena, &copy));
    const struct sha256 key = queue_result_key(&job.request, "toolchain", any_digest);
    const struct sha256 again = queue_result_key(&copy.request, "toolchain", any_digest);
    assert(slice_equal(SLICE_OVER(key), SLICE_OVER(again)));
}

/* Chance would seldom find a whole job, so the input also serves as changes to a sound one. */
static void read_changed_job(struct arena *arena, struct slice changes)
{
    struct request request = {.path_effect = "comp"};
    struct request_file file = {0};
    VEC_PUSH(arena, &file.includes, (struct include){"a.h", false, INCLUDE_FROM_FOLDER, 0, 1});
    VEC_PUSH(arena, &file.includes, (struct include){"b.h", true, INCLUDE_FROM_SEARCH_PATH, 0, 0});
    VEC_PUSH(arena, &request.files, file);
    VEC_PUSH(arena, &request.files, file);
    VEC_PUSH(arena, &request.flags, "-O");
    VEC_PUSH(arena, &request.flags, "-flimit=MaxLights 8");
    VEC_PUSH(arena, &request.defines, "A=1");
    VEC_PUSH(arena, &request.include_dirs, "");
    struct buf message = {0};
    queue_job_encode(&message, "client", 1, &request, any_digest);
    for (size_t i = 0; i + 1 < changes.size; i += 2)
        message.data[(unsigned char)changes.data[i] % message.size] = changes.data[i + 1];
    read_job(arena, arena_take(arena, &message));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const struct slice input = {(const char *)data, size};
    read_job(&arena, input);
    read_changed_job(&arena, input);
    queue_job_decode(input, DIALECT_DXC, &arena, &(struct queue_job){0});
    queue_job_decode(input, DIALECT_SLANG, &arena, &(struct queue_job){0});
    queue_answer_decode(input, &(struct queue_answer){0});
    roster_member_decode(input, &(struct roster_member){0});
    arena_close(&arena);
    return 0;
}
