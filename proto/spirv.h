/* Reads and writes the physical layout of a SPIR-V module. Only the validator checks semantics. */
#pragma once

#include "proto/base/arena.h"

enum { SPIRV_HEADER_WORDS = 5 };
enum { SPIRV_OP_EXT_INST_WITH_FORWARD_REFS = 4433 }; /* older SPIRV-Headers lack this opcode */

struct spirv_instruction {
    uint32_t opcode;
    struct slice operands;
};

/* Returns the word at `index`, or 0 past the end. */
uint32_t spirv_word(struct slice words, size_t index);

size_t spirv_word_count(struct slice words);

/* Returns the string that starts at the word `index`, without its NUL. */
struct slice spirv_string(struct slice words, size_t index);

/* Returns the module's version, as in its header: 0x10300 is 1.3. */
uint32_t spirv_version(struct slice module);

/*
 * These functions return the header of a well-formed module, and the instructions that follow the
 * header.
 */
struct slice spirv_header(struct slice module);
struct slice spirv_body(struct slice module);

/*
 * Moves the first instruction out of `rest`. Returns false at the end, or at an instruction that is
 * cut short.
 */
bool spirv_next(struct slice *rest, struct spirv_instruction *instruction);

/* Returns all the bytes of an instruction from spirv_next(), including the word with its opcode. */
struct slice spirv_bytes(struct spirv_instruction instruction);

/* Appends an instruction. `operands` must be fewer than 65,535 whole words. */
void spirv_put(struct buf *out, uint32_t opcode, struct slice operands);

/*
 * Returns whether the module is a header followed by whole instructions. An assembler may produce
 * no more than that.
 */
bool spirv_is_well_formed(struct slice module);

/*
 * Returns whether the module is well formed, has an entry point, and fully defines every function
 * that is an entry point or is called. Such a module has not been truncated.
 */
bool spirv_is_complete(struct slice module);

/*
 * Returns whether the module is well formed, has no function cut off, and has no entry point. Such
 * a module is yet to be linked.
 */
bool spirv_is_library(struct slice module);

/* Finds the compiler's working folder in a module's source-level debug information. */
bool spirv_find_working_folder(struct slice module, struct slice *folder);

/*
 * Returns a copy of a well-formed module, with `from` replaced by `to` in every OpString. A string
 * that would then be too long for an instruction is left as it is.
 */
struct slice spirv_replace_in_strings(struct arena *arena, struct slice module, struct slice from,
                                      struct slice to);

/*
 * Returns a copy of a well-formed module without its source-level debug information (-gV). Every
 * other non-semantic instruction set is removed too, except for debugPrintf and debugBreak.
 */
struct slice spirv_without_debug_sets(struct arena *arena, struct slice module);

/* Returns the words that `text` lists as 0x followed by eight digits. */
struct slice spirv_from_hex(struct arena *arena, struct slice text);

/* Appends the words, separated by commas, with a newline after every `per_line` of them. */
void spirv_to_hex(struct buf *out, struct slice module, size_t per_line);
