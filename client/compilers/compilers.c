#include "client/compilers/compilers.h"

#include "client/compilers/dxc/dxc.h"
#include "client/compilers/glslang/glslang.h"
#include "client/compilers/glslc/glslc.h"
#include "client/compilers/slang/slang.h"
#include "client/compilers/spirv_tools/spirv_tools.h"

enum { MAX_PROGRAM_SIZE = 256 << 20 };

/* The entries are in the order of enum dialect. */
static const struct compiler *const compilers[DIALECT_COUNT] = {
    &glslc_compiler,   &glslang_compiler, &spirv_opt_tool,
    &spirv_cross_tool, &dxc_compiler,     &slang_compiler,
};

const struct compiler *compilers_for_dialect(enum dialect dialect)
{
    return compilers[dialect];
}

const struct compiler *compilers_for_name(const char *path)
{
    return compilers[dialect_of_program(path)];
}

bool compilers_know_name(const char *path)
{
    return dialect_is_named_in(path) ||
           toolchain_ref_is_library(&(struct toolchain_ref){.path = path});
}

const struct compiler *compilers_recognize(const char *path, const struct strings *arguments)
{
    if (compilers_know_name(path))
        return compilers_for_name(path);
    struct arena arena = {0};
    struct slice program = SLICE("");
    if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR)
        file_read(&arena, path, MAX_PROGRAM_SIZE, &program);
    const struct compiler *found = NULL;
    for (size_t i = 0; found == NULL && i < DIALECT_COUNT; i++) {
        if (compilers[i]->recognize != NULL && compilers[i]->recognize(&arena, program, arguments))
            found = compilers[i];
    }
    arena_close(&arena);
    return found;
}
