#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <ctype.h>
#include <string.h>
#include <windows.h>

const struct path_rules path_rules = {
    .separators = "/\\",
    .list_separator = ';',
    .program_suffix = ".exe",
    .library_variable = "PATH",
    .null_device = "NUL",
    .home_variable = "USERPROFILE",
    .cache_variable = "LOCALAPPDATA",
    .cache_folder = ".cache",
    .config_variable = "APPDATA",
};

/* A root is "C:/", "//server/share/", or "/" for the root of the working folder's drive. */
size_t path_root_size(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':' && path_is_separator(path[2]))
        return strlen("C:/");
    if (!path_is_separator(path[0]) || !path_is_separator(path[1]))
        return path_is_separator(path[0]);
    size_t size = strlen("//");
    for (int part = 0; part < 2 && path[size] != '\0'; part++) {
        size += strcspn(path + size, path_rules.separators);
        size += path[size] != '\0';
    }
    return size;
}

const char *path_fold_case(struct arena *arena, const char *path)
{
    const size_t room = strlen(path) + 1;
    wchar_t *wide = ARENA_NEW(arena, wchar_t, room);
    char *folded = ARENA_NEW(arena, char, 3 * room);
    const int size = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, (int)room);
    LCMapStringW(LOCALE_INVARIANT, LCMAP_LOWERCASE, wide, size, wide, size);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, folded, (int)(3 * room), NULL, NULL);
    return folded;
}

bool path_is_library(const char *path)
{
    return text_equal_any_case(path_extension(path), "dll");
}

/* Returns whether `name` is a device such as NUL, which it is in any folder, with any extension. */
static bool is_device(struct slice name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    struct slice stem = {0};
    slice_split(&name, '.', &stem);
    while (stem.size > 0 && stem.data[stem.size - 1] == ' ')
        stem.size--;
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (stem.size == strlen(devices[i]) && text_starts_any_case(stem.data, devices[i]))
            return true;
    }
    return stem.size == strlen("com1") && isdigit((unsigned char)stem.data[stem.size - 1]) &&
           (text_starts_any_case(stem.data, "com") || text_starts_any_case(stem.data, "lpt"));
}

const char *path_check_name(struct slice name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (strchr("<>:\"|?*", name.data[i]) != NULL)
            return "has one of < > : \" | ? *, which Windows does not allow in a file's name";
    }
    if (name.size > 0 && strchr(". ", name.data[name.size - 1]) != NULL)
        return "has a part that ends with a dot or a space, which Windows drops";
    return is_device(name) ? "is reserved for a device on Windows" : NULL;
}
