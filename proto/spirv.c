#include "proto/spirv.h"

#include "proto/base/mem.h"
#include "proto/base/table.h"

#include <ctype.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define WORD_SIZE sizeof(uint32_t)

#define DEBUG_SET SLICE("NonSemantic.Shader.DebugInfo.")

enum { HEX_DIGITS = 8 };

uint32_t spirv_word(struct slice words, size_t index)
{
    uint32_t word = 0;
    if (index < words.size / WORD_SIZE)
        memcpy(&word, words.data + index * WORD_SIZE, WORD_SIZE);
    return word;
}

size_t spirv_word_count(struct slice words)
{
    return words.size / WORD_SIZE;
}

struct slice spirv_string(struct slice words, size_t index)
{
    struct slice rest = slice_after(words, MIN_OF(index * WORD_SIZE, words.size));
    struct slice string = SLICE("");
    slice_split(&rest, '\0', &string);
    return string;
}

uint32_t spirv_version(struct slice module)
{
    return spirv_word(module, 1);
}

struct slice spirv_header(struct slice module)
{
    return (struct slice){module.data, SPIRV_HEADER_WORDS * WORD_SIZE};
}

struct slice spirv_body(struct slice module)
{
    return slice_after(module, SPIRV_HEADER_WORDS * WORD_SIZE);
}

bool spirv_next(struct slice *rest, struct spirv_instruction *instruction)
{
    const uint32_t first = spirv_word(*rest, 0);
    const size_t size = (first >> SpvWordCountShift) * WORD_SIZE;
    if (size == 0 || size > rest->size)
        return false;
    instruction->opcode = first & SpvOpCodeMask;
    instruction->operands = (struct slice){rest->data + WORD_SIZE, size - WORD_SIZE};
    *rest = slice_after(*rest, size);
    return true;
}

struct slice spirv_bytes(struct spirv_instruction instruction)
{
    return (struct slice){instruction.operands.data - WORD_SIZE,
                          instruction.operands.size + WORD_SIZE};
}

void spirv_put(struct buf *out, uint32_t opcode, struct slice operands)
{
    const uint32_t first = (uint32_t)(spirv_word_count(operands) + 1) << SpvWordCountShift | opcode;
    buf_append(out, SLICE_OVER(first));
    buf_append(out, operands);
}

static bool has_header(struct slice module)
{
    return module.size >= SPIRV_HEADER_WORDS * WORD_SIZE && spirv_word(module, 0) == SpvMagicNumber;
}

bool spirv_is_well_formed(struct slice module)
{
    if (!has_header(module))
        return false;
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction instruction; spirv_next(&rest, &instruction);)
        continue;
    return rest.size == 0;
}

static int compare_ids(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

bool spirv_is_complete(struct slice module)
{
    if (!has_header(module))
        return false;
    struct arena arena = {0};
    VEC(uint32_t) defined = {0};
    VEC(uint32_t) named = {0};
    size_t ended = 0;
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if (at.opcode == SpvOpFunction)
            VEC_PUSH(&arena, &defined, spirv_word(at.operands, 1));
        else if (at.opcode == SpvOpEntryPoint || at.opcode == SpvOpFunctionCall)
            VEC_PUSH(&arena, &named, spirv_word(at.operands, at.opcode == SpvOpEntryPoint ? 1 : 2));
        ended += at.opcode == SpvOpFunctionEnd;
    }

    bool complete =
        rest.size == 0 && named.count > 0 && defined.count > 0 && ended == defined.count;
    if (complete)
        qsort(defined.items, defined.count, WORD_SIZE, compare_ids);
    for (size_t i = 0; complete && i < named.count; i++)
        complete = bsearch(&named.items[i], defined.items, defined.count, WORD_SIZE, compare_ids);
    arena_close(&arena);
    return complete;
}

bool spirv_is_library(struct slice module)
{
    if (!spirv_is_well_formed(module))
        return false;
    bool is_past_memory_model = false;
    bool is_in_function = false;
    uint32_t previous = SpvOpNop;
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at); previous = at.opcode) {
        if (at.opcode == SpvOpEntryPoint)
            return false;
        /*
         * An entry point would come right after OpMemoryModel, so a module that ends there may have
         * been cut off before its entry point.
         */
        is_past_memory_model |= previous == SpvOpMemoryModel;
        if (at.opcode == SpvOpFunction || at.opcode == SpvOpFunctionEnd)
            is_in_function = at.opcode == SpvOpFunction;
    }
    return is_past_memory_model && !is_in_function;
}

/* Returns the text of the OpString or OpExtInstImport that defines `id`, or an empty slice. */
static struct slice text_of_id(struct slice module, uint32_t id)
{
    struct slice rest = spirv_body(module);
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if ((at.opcode == SpvOpString || at.opcode == SpvOpExtInstImport) &&
            spirv_word(at.operands, 0) == id)
            return spirv_string(at.operands, 1);
    }
    return SLICE("");
}

bool spirv_find_working_folder(struct slice module, struct slice *folder)
{
    /*
     * These are operand indexes of a DebugEntryPoint. Only newer versions of the debug instruction
     * set have the FOLDER operand.
     */
    enum { SET = 2, INSTRUCTION = 3, FOLDER = 8 };
    struct slice rest = has_header(module) ? spirv_body(module) : SLICE("");
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        if (at.opcode == SpvOpExtInst && spirv_word(at.operands, FOLDER) != 0 &&
            spirv_word(at.operands, INSTRUCTION) == NonSemanticShaderDebugInfo100DebugEntryPoint &&
            slice_starts_with(text_of_id(module, spirv_word(at.operands, SET)), DEBUG_SET)) {
            *folder = text_of_id(module, spirv_word(at.operands, FOLDER));
            return true;
        }
    }
    return false;
}

struct slice spirv_replace_in_strings(struct arena *arena, struct slice module, struct slice from,
                                      struct slice to)
{
    struct buf out = {0};
    struct slice rest = spirv_body(module);
    buf_append(&out, spirv_header(module));
    for (struct spirv_instruction at; spirv_next(&rest, &at);) {
        const bool matches =
            at.opcode == SpvOpString && slice_contains(spirv_string(at.operands, 1), from);
        const struct slice text =
            matches ? arena_replace(arena, spirv_string(at.operands, 1), from, to) : SLICE("");
        /* Count the words for the opcode, the id, and the text with at least one NUL. */
        const size_t count = 2 + text.size / WORD_SIZE + 1;
        if (!matches || count > UINT16_MAX) {
            buf_append(&out, spirv_bytes(at));
            continue;
        }
        const uint32_t head[] = {(uint32_t)count << SpvWordCountShift | SpvOpString,
                                 spirv_word(at.operands, 0)};
        buf_append(&out, SLICE_OVER(head));
        buf_append(&out, text);
        buf_append(&out, (struct slice){"\0\0\0", WORD_SIZE - text.size % WORD_SIZE});
    }
    return arena_take(arena, &out);
}

/* DXC's -fspv-debug=rich uses the OpenCL set, which is older than non-semantic sets. */
static bool is_debug_set(struct slice name)
{
    if (slice_starts_with(name, SLICE("NonSemantic.")))
        return !slice_equal(name, SLICE("NonSemantic.DebugPrintf")) &&
               !slice_equal(name, SLICE("NonSemantic.DebugBreak"));
    return slice_equal(name, SLICE("OpenCL.DebugInfo.100")) ||
           slice_equal(name, SLICE("DebugInfo"));
}

static bool is_extended(struct spirv_instruction at)
{
    return at.opcode == SpvOpExtInst || at.opcode == SPIRV_OP_EXT_INST_WITH_FORWARD_REFS;
}

/*
 * Returns the id that the instruction defines, names or decorates, if that id could be an extended
 * instruction set or one of its instructions. Otherwise returns 0.
 */
static uint32_t subject_of(struct spirv_instruction at)
{
    if (is_extended(at))
        return spirv_word(at.operands, 1);
    if (at.opcode == SpvOpExtInstImport || at.opcode == SpvOpName || at.opcode == SpvOpDecorate)
        return spirv_word(at.operands, 0);
    return 0;
}

struct slice spirv_without_debug_sets(struct arena *arena, struct slice module)
{
    struct table removed = {0}; /* the ids of the debug sets and of their instructions */
    struct spirv_instruction at;
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &at);) {
        const uint32_t id = subject_of(at);
        const uint32_t set = spirv_word(at.operands, 2);
        if ((at.opcode == SpvOpExtInstImport && is_debug_set(spirv_string(at.operands, 1))) ||
            (is_extended(at) && table_get(&removed, SLICE_OVER(set)) != NULL))
            table_add(&removed, SLICE_OVER(id));
    }

    struct buf out = {0};
    buf_append(&out, spirv_header(module));
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &at);) {
        const uint32_t id = subject_of(at);
        if (id == 0 || table_get(&removed, SLICE_OVER(id)) == NULL)
            buf_append(&out, spirv_bytes(at));
    }
    table_close(&removed);
    return arena_take(arena, &out);
}

struct slice spirv_from_hex(struct arena *arena, struct slice text)
{
    struct buf module = {0};
    for (size_t at = 0; at + 2 + HEX_DIGITS <= text.size; at++) {
        /* A "0x" that follows a digit, a letter or an underscore is part of the array's name. */
        const bool in_name =
            at > 0 && (isalnum((unsigned char)text.data[at - 1]) || text.data[at - 1] == '_');
        if (in_name || !slice_starts_with(slice_after(text, at), SLICE("0x")))
            continue;
        char digits[HEX_DIGITS + 1] = {0};
        memcpy(digits, text.data + at + 2, HEX_DIGITS);
        const uint32_t word = (uint32_t)strtoul(digits, NULL, 16);
        buf_append(&module, SLICE_OVER(word));
    }
    return arena_take(arena, &module);
}

void spirv_to_hex(struct buf *out, struct slice module, size_t per_line)
{
    for (size_t i = 0; i < module.size / WORD_SIZE; i++) {
        if (i > 0)
            buf_puts(out, i % per_line == 0 ? ",\n" : ",");
        buf_printf(out, "0x%08x", spirv_word(module, i));
    }
}
