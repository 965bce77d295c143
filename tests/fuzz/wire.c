/* Frames, every message, and what the caches store. */
#include "daemon/reports/miss_inputs.h"
#include "proto/key.h"
#include "proto/message.h"
#include "proto/spirv.h"
#include "tests/fuzz/fuzz.h"

static void use_request(struct arena *arena, const struct request *request)
{
    key_for_request(request, "toolchain");
    request_has_cycle(request);
    const struct keyed_request keyed = {.request = *request, .toolchain = &(struct toolchain){0}};
    if (request->files.count > 0)
        miss_inputs_encode(arena, &keyed, true);

    struct buf again = {0};
    struct request copy;
    request_encode(&again, request, CONTENT_INLINE);
    struct wire_reader reader = {.rest = buf_slice(&again)};
    request_decode(&reader, arena, NULL, &copy);
    assert(wire_finished(&reader) && copy.files.count == request->files.count);
    buf_close(&again);
}

static void read_every_way(struct arena *arena, struct slice payload)
{
    struct content content = {.bytes = SLICE("text")};
    const struct contents contents = {(struct content *[]){&content}, 1, 1};
    struct request request;
    struct reply reply;
    uint32_t id = 0;
    if (message_get_compile(payload, arena, &contents, &id, &request))
        use_request(arena, &request);
    if (message_get_reply(payload, arena, &reply) && reply.result.product == PRODUCT_MODULE)
        assert(reply.result.outcome == OUTCOME_SUCCESS && spirv_is_complete(reply.result.artifact));
    message_get_hello(payload, &(struct hello){0});
    message_get_query(payload, &(struct query){0});
    message_get_run(payload, &(struct fork_offer){0});
    message_get_ran(payload, arena, &id, &(enum fork_outcome){0}, &reply.result);
    result_decode_record(arena, payload, SLICE(""), &reply.result);
    miss_inputs_decode(arena, payload, &(struct miss_inputs){0});
    spirv_is_complete(payload);
    spirv_from_hex(arena, payload);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct slice input = {(const char *)data, size};
    read_every_way(&arena, input);
    for (struct frame frame; frame_take(&input, &frame) == FRAME_READY;)
        read_every_way(&arena, frame.payload);
    arena_close(&arena);
    return 0;
}
