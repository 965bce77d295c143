#include "daemon/dedupe/language.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/glslang_options.h"
#include "proto/slang_request.h"

#include <string.h>

static bool glslc_accepts(const struct request *request)
{
    return request->product == PRODUCT_MODULE || request->product == PRODUCT_DISASSEMBLY;
}

/*
 * Refuses -P and -U, which change macros. A -D is refused too: the client leaves a -D in `flags`,
 * and not in `defines`, only if the -D precedes a -P or -U.
 */
static bool glslang_accepts(const struct request *request)
{
    struct arena arena = {0};
    bool changes_macros = false;
    for (size_t i = 0; i < request->flags.count; i++) {
        const enum glslang_role role = glslang_option_take(&arena, &request->flags, &i).role;
        changes_macros |=
            role == GLSLANG_DEFINE || role == GLSLANG_UNDEFINE || role == GLSLANG_PREAMBLE;
    }
    arena_close(&arena);
    return !changes_macros;
}

/*
 * Refuses -Zss, which hashes the source, and -W options that may turn on a warning about comments
 * or unused macros. Also refuses a request whose paths affect the compile. They do if their
 * spelling may keep #pragma once from recognizing a file, or if the output is a DXIL library, which
 * may contain the name of its source.
 */
static bool dxc_accepts(const struct request *request)
{
    for (size_t i = 0; i < request->flags.count; i++) {
        const char *flag = request->flags.items[i];
        if (text_equal(flag, "-Zss") || text_equal(flag, "/Zss") ||
            (text_after(flag, "-W") != NULL && text_after(flag, "-Wno-") == NULL &&
             !text_equal(flag, "-WX") && !text_equal(flag, "-Werror")))
            return false;
    }
    return request->path_effect[0] == '\0';
}

/*
 * Accepts only direct SPIR-V output. Slang's text targets contain #line directives, and for other
 * targets Slang passes the defines on to a downstream compiler.
 */
static bool slang_accepts(const struct request *request)
{
    for (size_t i = 0; i < request->outputs.count; i++) {
        const struct request_output *output = &request->outputs.items[i];
        if (!product_holds_module(output->product) &&
            (output->place == OUTPUT_ON_STDOUT || slang_request_is_code(request, i)))
            return false;
    }
    return !strings_contain(&request->flags, "-emit-spirv-via-glsl");
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const no_names[] = {NULL};

static const struct language languages[DIALECT_COUNT] = {
    [DIALECT_GLSLC] = {.accepts = glslc_accepts,
                       .own_prefixes = NAMES("GL_", "VULKAN", "__"),
                       .own_reads = no_names,
                       .import_words = no_names},
    [DIALECT_GLSLANG] = {.accepts = glslang_accepts,
                         .own_prefixes = NAMES("GL_", "VULKAN", "__"),
                         .own_reads = no_names,
                         .import_words = no_names},
    [DIALECT_DXC] = {.accepts = dxc_accepts,
                     .own_prefixes = NAMES("__"),
                     .own_reads = no_names,
                     .import_words = no_names,
                     .honours_pragma_once = true},
    [DIALECT_SLANG] = {.accepts = slang_accepts,
                       .own_prefixes = NAMES("__"),
                       .own_reads = NAMES("NV_SHADER_EXTN_SLOT", "NV_SHADER_EXTN_REGISTER_SPACE"),
                       .import_words = NAMES("import", "__import", "__include", "implementing"),
                       .honours_pragma_once = true},
};

const struct language *language_of(enum dialect dialect)
{
    return languages[dialect].accepts != NULL ? &languages[dialect] : NULL;
}

/*
 * Returns whether a name with a reserved prefix looks like an include guard, such as __LIGHT_H__.
 * Many headers have such a guard, and no compiler predefines one.
 */
static bool is_include_guard(const char *name)
{
    static const char *const endings[] = {"_H",      "_HPP",  "_HLSL",    "_HLSLI",
                                          "_FXH",    "_GLSL", "_GLSLH",   "_SLANG",
                                          "_SLANGH", "_INC",  "_INCLUDED"};
    struct slice stem = slice_of(name + strspn(name, "_"));
    while (stem.size > 0 && stem.data[stem.size - 1] == '_')
        stem.size--;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const struct slice ending = slice_of(endings[i]);
        if (stem.size > ending.size &&
            slice_equal(slice_after(stem, stem.size - ending.size), ending))
            return name[0] == '_' && !slice_starts_with(stem, SLICE("TARGET"));
    }
    return false;
}

bool language_reserves(const struct language *language, const char *name)
{
    static const char *const operators[] = {"defined", "true",  "false",  "and",    "or",
                                            "not",     "xor",   "bitand", "bitor",  "compl",
                                            "and_eq",  "or_eq", "not_eq", "xor_eq", "_Pragma"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (name[0] == operators[i][0] && text_equal(name, operators[i]))
            return true;
    }
    for (const char *const *prefix = language->own_prefixes; *prefix != NULL; prefix++) {
        if (name[0] == (*prefix)[0] && text_after(name, *prefix) != NULL)
            return !is_include_guard(name);
    }
    return false;
}

/*
 * Returns whether an #include of `name` could resolve to `path`, that is, whether `path` ends with
 * the components of `name` that follow the last "." or ".." in `name`.
 */
static bool may_be_named(const char *path, const char *name)
{
    for (const char *dots;
         (dots = strstr(name, "./")) != NULL || (dots = strstr(name, ".\\")) != NULL;)
        name = dots + 2;
    const bool is_simple = strchr(name, '\\') == NULL && strstr(name, "//") == NULL;
    if (!is_simple)
        name = path_name(name);
    const size_t size = strlen(path);
    const size_t start = size - MIN_OF(size, strlen(name));
    return text_equal(path + start, name) && (start == 0 || path_is_separator(path[start - 1]));
}

/*
 * Resolves an #include without following the compiler's search rules. Whichever candidate the
 * compiler picks, that candidate's path ends with `name`. The header is therefore known if all such
 * candidates are the same file.
 */
static enum header_status find_candidate(const struct request *request, const char *name,
                                         uint32_t *header)
{
    const struct includes *found = &request->files.items[0].includes;
    enum header_status status = HEADER_UNCLEAR;
    for (size_t i = 0; i < found->count; i++) {
        if (!may_be_named(found->items[i].name, name))
            continue;
        if (status == HEADER_FOUND && *header != found->items[i].file)
            return HEADER_UNCLEAR;
        status = HEADER_FOUND;
        *header = found->items[i].file;
    }
    return status;
}

enum header_status language_find_header(const struct request *request, uint32_t includer,
                                        const char *name, bool is_angled, uint32_t *header)
{
    if (dialect_rules(request->dialect)->lists_candidates)
        return find_candidate(request, name, header);
    const struct includes *includes = &request->files.items[includer].includes;
    for (size_t i = 0; i < includes->count; i++) {
        const struct include *include = &includes->items[i];
        if (include->is_angled == is_angled && text_equal(include->name, name)) {
            *header = include->file;
            return include->origin != INCLUDE_MISSING ? HEADER_FOUND : HEADER_MISSING;
        }
    }
    return HEADER_UNCLEAR;
}
