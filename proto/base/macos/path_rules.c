#include "proto/base/path.h"

#include <ctype.h>
#include <string.h>

const struct path_rules path_rules = {
    .separators = "/",
    .list_separator = ':',
    .program_suffix = "",
    .library_variable = "DYLD_LIBRARY_PATH",
    .preload_variable = "DYLD_INSERT_LIBRARIES",
    .null_device = "/dev/null",
    .standard_output = "/dev/stdout",
    .home_variable = "HOME",
    .cache_variable = "XDG_CACHE_HOME",
    .cache_folder = "Library/Caches",
    .config_variable = "XDG_CONFIG_HOME",
};

/* By default, a macOS volume ignores case in file names. Only ASCII letters are folded here. */
const char *path_fold_case(struct arena *arena, const char *path)
{
    char *folded = ARENA_NEW(arena, char, strlen(path) + 1);
    for (size_t i = 0; path[i] != '\0'; i++)
        folded[i] = (char)(isascii(path[i]) ? tolower(path[i]) : path[i]);
    return folded;
}

bool path_is_library(const char *path)
{
    return text_equal(path_extension(path_name(path)), "dylib");
}
