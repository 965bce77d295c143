#include "client/build/outputs/strip.h"

#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

static bool is_debug_only(uint32_t opcode, bool keeps_strings)
{
    switch (opcode) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
        return true;
    default:
        return opcode == SpvOpString && !keeps_strings;
    }
}

struct slice strip_module(struct arena *arena, struct slice module)
{
    module = spirv_without_debug_sets(arena, module);
    struct slice rest = spirv_body(module);
    struct buf kept = {0};
    buf_append(&kept, (struct slice){module.data, module.size - rest.size});
    bool keeps_strings = false; /* a module's imports come before its strings */
    const char *start = rest.data;
    for (struct spirv_instruction instruction; spirv_next(&rest, &instruction);) {
        const char *end = instruction.operands.data + instruction.operands.size;
        keeps_strings |= instruction.opcode == SpvOpExtInstImport &&
                         !slice_equal(spirv_string(instruction.operands, 1), SLICE("GLSL.std.450"));
        if (!is_debug_only(instruction.opcode, keeps_strings))
            buf_append(&kept, (struct slice){start, (size_t)(end - start)});
        start = end;
    }
    return arena_take(arena, &kept);
}
