#include "proto/dialect.h"

#include "proto/base/path.h"

#include <ctype.h>
#include <string.h>

#define GLSLANG_CODE_MARK "extension not supported:"

static const struct dialect_rules rules[DIALECT_COUNT] = {
    [DIALECT_GLSLC] = {.name = "glslc",
                       .manifest_name = "glslc",
                       .executable_mark = "glslc: error:",
                       .code_mark = GLSLANG_CODE_MARK,
                       .can_be_libshaderc = true,
                       .ignores_define_order = true,
                       .current_folder = ""},
    [DIALECT_GLSLANG] = {.name = "glslang",
                         .manifest_name = "glslang",
                         .executable_mark = "Usage: glslang",
                         .code_mark = GLSLANG_CODE_MARK,
                         .searches_all_includers = true,
                         .always_adds_slash = true,
                         .current_folder = "."},
    [DIALECT_SPIRV_OPT] = {.name = "spirv-opt",
                           .executable_mark = "Optimize a SPIR-V binary file.",
                           .code_mark = "is not a valid flag",
                           .lists_candidates = true},
    [DIALECT_SPIRV_CROSS] = {.name = "spirv-cross",
                             .executable_mark = "Usage: spirv-cross",
                             .code_mark = "Invalid SPIRV format.",
                             .lists_candidates = true},
    [DIALECT_DXC] = {.name = "dxc",
                     .manifest_name = "dxc",
                     .executable_mark = "dxc failed : ",
                     .code_mark = "/Gec flag is a deprecated functionality.",
                     .loaded_libraries = (const char *const[]){"dxcompiler", "dxil", NULL},
                     .worker = &(const struct dialect_worker){PROGRAM_DXC_WORKER, 64 << 20},
                     .lists_candidates = true},
    [DIALECT_SLANG] = {.name = "slangc",
                       .manifest_name = "slang",
                       .executable_mark = "internal compiler error: %S",
                       .code_mark = "Usage: slangc [options...]",
                       .loaded_libraries =
                           (const char *const[]){"slang-glsl-module", "slang-glslang", "dxcompiler",
                                                 "dxil", NULL},
                       .worker = &(const struct dialect_worker){PROGRAM_SLANG_WORKER, 300 << 20},
                       .lists_candidates = true},
};

const struct dialect_rules *dialect_rules(enum dialect dialect)
{
    return &rules[dialect];
}

/*
 * Returns whether `word` occurs in `text` with no letter directly before or after it. A name as
 * short as "dxc" could otherwise match part of an unrelated word.
 */
static bool holds_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)) != NULL; at++) {
        if ((at == text || !isalpha((unsigned char)at[-1])) &&
            !isalpha((unsigned char)at[strlen(word)]))
            return true;
    }
    return false;
}

/* Returns the dialect whose name is in the file name, or DIALECT_COUNT if there is none. */
static enum dialect find_named(const char *path)
{
    const char *name = path_name(path);
    /* The names of glslang and glslc count even inside a word, as in glslangValidator. */
    if (strstr(name, rules[DIALECT_GLSLANG].name) != NULL)
        return DIALECT_GLSLANG;
    if (strstr(name, rules[DIALECT_GLSLC].name) != NULL)
        return DIALECT_GLSLC;
    enum dialect dialect = 0;
    while (dialect < DIALECT_COUNT && !holds_word(name, rules[dialect].name))
        dialect++;
    return dialect;
}

enum dialect dialect_of_program(const char *path)
{
    const enum dialect dialect = find_named(path);
    return dialect < DIALECT_COUNT ? dialect : DIALECT_GLSLC;
}

bool dialect_is_named_in(const char *path)
{
    return find_named(path) < DIALECT_COUNT;
}

bool dialect_starts_name(const char *path)
{
    const char *name = path_name(path);
    return text_after(name, "glsl") != NULL ||
           text_after(name, rules[dialect_of_program(name)].name) != NULL;
}
