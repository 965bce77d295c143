#include "daemon/queue/allowed_options.h"

#include "proto/dxc_options.h"
#include "proto/glslc_options.h"
#include "proto/outputs.h"
#include "proto/placeholders.h"
#include "proto/slang_options.h"

static bool allows_glslc(struct arena *arena, const struct request *request)
{
    struct options options = {0};
    return request->product == PRODUCT_MODULE &&
           options_from_flags(&options, arena, &request->flags) &&
           options_find(&options, OPTION_DEBUG) == NULL;
}

static bool allows_dxc_option(const struct dxc_option *option, const struct request *request)
{
    switch (option->role) {
    case DXC_PLAIN:
    case DXC_DEFINE:
    case DXC_INCLUDE_DIR:
    case DXC_PROFILE:
    case DXC_ENTRY_POINT:
    case DXC_SPIRV:
    case DXC_TARGET_ENVIRONMENT:
    case DXC_NO_WARNINGS:
    case DXC_PRESENTATION:
        return true;
    case DXC_SOURCE:
        return text_equal(option->value, request->source_name);
    case DXC_OBJECT:
        return text_equal(option->value, request->outputs.items[0].name);
    default:
        return false;
    }
}

static bool allows_dxc(struct arena *arena, const struct request *request)
{
    const struct strings words = placeholders_expand(arena, request, NULL);
    const struct dxc_options options = dxc_options_parse(arena, &words);
    bool allows = options.counts[DXC_OBJECT] == 1;
    for (size_t i = 0; i < options.count; i++)
        allows &= allows_dxc_option(&options.items[i], request);
    return allows;
}

/*
 * Refuses targets other than SPIR-V, and -X options, because for those Slang runs a downstream
 * compiler.
 */
static bool allows_slang_option(struct slang_option option, const struct request *request)
{
    switch (option.role) {
    case SLANG_PLAIN:
        return text_after(option.words.items[0], "-X") == NULL;
    case SLANG_DEFINE:
    case SLANG_INCLUDE_DIR:
    case SLANG_PROFILE:
    case SLANG_ENTRY_POINT:
    case SLANG_STAGE:
    case SLANG_LANGUAGE:
        return true;
    case SLANG_TARGET:
        return text_equal(option.value, "spirv");
    case SLANG_INPUT:
        return text_equal(option.value, request->source_name);
    case SLANG_OUTPUT:
        return text_equal(option.value, request->outputs.items[0].name);
    default:
        return false;
    }
}

static bool allows_slang(struct arena *arena, const struct request *request)
{
    const struct strings words = placeholders_expand(arena, request, NULL);
    bool allows = strings_contain(&request->flags, placeholder_for_output(arena, 0));
    bool has_target = false;
    for (size_t i = 0; i < words.count; i++) {
        const struct slang_option option = slang_option_take(&words, &i);
        allows &= allows_slang_option(option, request);
        has_target |= option.role == SLANG_TARGET;
    }
    return allows && has_target;
}

static bool has_one_made_up_output(struct arena *arena, const struct request *request)
{
    const struct request_output *output = request->outputs.items;
    return request->outputs.count == 1 && output->place == OUTPUT_TEMPORARY &&
           text_equal(output->name, outputs_make_up_name(arena, 0, ""));
}

bool queue_allows_options(const struct request *request)
{
    struct arena arena = {0};
    bool allows = false;
    if (request->dialect == DIALECT_GLSLC)
        allows = allows_glslc(&arena, request);
    else if (request->dialect == DIALECT_DXC)
        allows = has_one_made_up_output(&arena, request) && allows_dxc(&arena, request);
    else if (request->dialect == DIALECT_SLANG)
        allows = has_one_made_up_output(&arena, request) && allows_slang(&arena, request);
    arena_close(&arena);
    return allows;
}
