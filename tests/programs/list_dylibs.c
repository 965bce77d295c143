/* list-dylibs FILE [LIBRARY_PATH [LOADED...]]: prints the libraries of a Mach-O file. */
#include "daemon/toolchain/dyld.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct strings libraries = {0};
    struct strings loaded = {0};
    for (int i = 3; i < argc; i++)
        VEC_PUSH(&arena, &loaded, argv[i]);
    const bool is_listed = argc > 1 && dyld_list_libraries(&arena, argv[1], MACH_O_ARM64, argv[2],
                                                           &loaded, &libraries);
    for (size_t i = 0; is_listed && i < libraries.count; i++)
        puts(libraries.items[i]);
    arena_close(&arena);
    return is_listed ? EXIT_SUCCESS : EXIT_FAILURE;
}
