#include "proto/base/path.h"

#include <string.h>

const struct path_rules path_rules = {
    .separators = "/",
    .list_separator = ':',
    .program_suffix = "",
    .library_variable = "LD_LIBRARY_PATH",
    .preload_variable = "LD_PRELOAD",
    .null_device = "/dev/null",
    .standard_output = "/dev/stdout",
    .home_variable = "HOME",
    .cache_variable = "XDG_CACHE_HOME",
    .cache_folder = ".cache",
    .config_variable = "XDG_CONFIG_HOME",
};

const char *path_fold_case(struct arena *arena, const char *path)
{
    (void)arena;
    return path;
}

bool path_is_library(const char *path)
{
    const char *name = path_name(path);
    return text_equal(path_extension(name), "so") || strstr(name, ".so.") != NULL;
}
