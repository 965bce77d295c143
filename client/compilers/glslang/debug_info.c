#include "client/compilers/glslang/debug_info.h"

#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

enum { WORDS_PER_LINE = 8 };

/* Joins the arguments with spaces. Like glslang, this does not quote them. */
static struct slice join(struct arena *arena, const struct strings *arguments)
{
    struct buf text = {0};
    for (size_t i = 0; i < arguments->count; i++)
        buf_printf(&text, "%s%s", i > 0 ? " " : "", arguments->items[i]);
    return arena_take(arena, &text);
}

static bool has_string(struct slice module, struct slice text)
{
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if (at.opcode == SpvOpString && slice_equal(spirv_string(at.operands, 1), text))
            return true;
    }
    return false;
}

/* Returns the module's words as text, laid out as -x and --vn do. */
static struct slice to_hex(struct arena *arena, struct slice module)
{
    struct buf text = {0};
    spirv_to_hex(&text, module, WORDS_PER_LINE);
    return arena_replace(arena, arena_take(arena, &text), SLICE("\n"), SLICE("\n\t"));
}

struct slice glslang_restore_arguments(struct arena *arena, enum product product,
                                       struct slice output, const struct strings *used,
                                       const struct strings *wanted)
{
    const struct slice module = product == PRODUCT_HEX ? spirv_from_hex(arena, output) : output;
    const struct slice text = join(arena, wanted);
    /*
     * glslang gives equal strings one id. If the module already has a string equal to the wanted
     * arguments, a run with them would have assigned different ids, so replacing text is not
     * enough.
     */
    if (!spirv_is_well_formed(module) || has_string(module, text))
        return output;
    const struct slice restored = spirv_replace_in_strings(arena, module, join(arena, used), text);
    return product == PRODUCT_HEX
               ? arena_replace(arena, output, to_hex(arena, module), to_hex(arena, restored))
               : restored;
}
