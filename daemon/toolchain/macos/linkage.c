#include "daemon/toolchain/linkage.h"

#include "daemon/toolchain/dyld.h"

/*
 * A universal binary runs with the CPU architecture of its parent process, so a compiler's
 * architecture is the one that shaderd was built for.
 */
#ifdef __aarch64__
#define OWN_CPU MACH_O_ARM64
const char linkage_architecture[] = "arm64";
#else
#define OWN_CPU MACH_O_X86_64
const char linkage_architecture[] = "x86_64";
#endif

const char *const linkage_system_files[] = {NULL};

bool linkage_is_code(struct slice bytes)
{
    struct arena arena = {0};
    const bool is_code = mach_o_read(&arena, bytes, OWN_CPU, &(struct mach_o){0});
    arena_close(&arena);
    return is_code;
}

const char *linkage_library_name(struct arena *arena, const char *stem)
{
    return arena_printf(arena, "lib%s.dylib", stem);
}

const char *linkage_interpreter(struct arena *arena, struct slice bytes)
{
    struct mach_o file;
    return mach_o_read(arena, bytes, OWN_CPU, &file) && file.is_program ? "/usr/lib/dyld" : NULL;
}

bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, const struct strings *loaded, struct strings *libraries)
{
    (void)interpreter;
    return dyld_list_libraries(arena, path, OWN_CPU, library_path, loaded, libraries);
}
