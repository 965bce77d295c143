#include "proto/outputs.h"

/* The stem has only letters, so it stays intact if a compiler turns the name into an identifier. */
#define MADE_UP_STEM "shaderdoutput"

enum product outputs_product(const struct request_outputs *outputs)
{
    return outputs->count == 1 ? outputs->items[0].product : PRODUCT_SEVERAL;
}

const char *outputs_make_up_name(struct arena *arena, size_t index, const char *extension)
{
    return arena_printf(arena, MADE_UP_STEM "%zu%s%s", index, extension[0] != '\0' ? "." : "",
                        extension);
}

bool outputs_succeed(struct result *result, struct arena *arena, const struct request *request,
                     const struct slice *files)
{
    struct buf pack = {0};
    struct slice artifact = SLICE("");
    for (size_t i = 0; i < request->outputs.count; i++) {
        const struct request_output *output = &request->outputs.items[i];
        artifact = output->place == OUTPUT_ON_STDOUT ? result->printed : files[i];
        if (output->place == OUTPUT_ON_STDOUT)
            result->printed = SLICE("");
        if (request->product == PRODUCT_SEVERAL)
            product_pack(&pack, (struct packed_output){output->product, artifact});
    }
    if (request->product == PRODUCT_SEVERAL)
        artifact = arena_take(arena, &pack);
    return result_succeed(result, request->product, artifact) &&
           !outputs_refuse_made_up_name(result);
}

bool outputs_refuse_made_up_name(struct result *result)
{
    const bool shows_name = result_contains(result, SLICE(MADE_UP_STEM));
    if (shows_name)
        result_fail(result, OUTCOME_UNSUPPORTED, "the result shows the path of an output");
    return shows_name;
}

struct slice outputs_get(const struct result *result, size_t index)
{
    if (result->product != PRODUCT_SEVERAL)
        return result->artifact;
    struct wire_reader reader = {.rest = result->artifact};
    for (; index > 0; index--)
        product_unpack(&reader);
    return product_unpack(&reader).bytes;
}
