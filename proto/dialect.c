#include "proto/dialect.h"

#include "proto/base/path.h"

#include <string.h>

static const struct dialect_rules rules[DIALECT_COUNT] = {
    [DIALECT_GLSLC] = {.name = "glslc",
                       .executable_mark = "glslc: error:",
                       .can_be_libshaderc = true,
                       .ignores_define_order = true,
                       .current_folder = ""},
    [DIALECT_GLSLANG] = {.name = "glslang",
                         .executable_mark = "Usage: glslang",
                         .searches_all_includers = true,
                         .always_adds_slash = true,
                         .current_folder = "."},
};

const struct dialect_rules *dialect_rules(enum dialect dialect)
{
    return &rules[dialect];
}

enum dialect dialect_of_program(const char *path)
{
    enum dialect dialect = DIALECT_COUNT - 1;
    while (dialect > 0 && strstr(path_name(path), rules[dialect].name) == NULL)
        dialect--;
    return dialect;
}

bool dialect_is_named_in(const char *path)
{
    return strstr(path_name(path), rules[dialect_of_program(path)].name) != NULL;
}
