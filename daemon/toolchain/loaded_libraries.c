#include "daemon/toolchain/loaded_libraries.h"

#include "daemon/toolchain/linkage.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"

#include <string.h>

const char *const loaded_libraries_usual_folders[] = {".", "../lib", "../lib64", NULL};

/* A versioned name is the plain name with "-VERSION" before its suffix. */
static bool is_versioned(const char *file_name, const char *plain_name)
{
    const size_t stem_size = strcspn(plain_name, ".");
    return strncmp(file_name, plain_name, stem_size) == 0 && file_name[stem_size] == '-' &&
           path_is_library(file_name);
}

static void add_versioned(struct arena *arena, const char *folder, size_t plain_count,
                          struct strings *names)
{
    struct strings files = file_list(arena, folder);
    strings_sort_unique(&files);
    for (size_t i = 0; i < plain_count; i++) {
        for (size_t j = 0; j < files.count; j++) {
            if (is_versioned(files.items[j], names->items[i]))
                VEC_PUSH(arena, names, path_resolve(arena, folder, files.items[j]));
        }
    }
}

struct strings loaded_libraries_names(struct arena *arena, enum dialect dialect,
                                      const char *real_path)
{
    struct strings names = {0};
    for (const char *const *stem = dialect_rules(dialect)->loaded_libraries;
         stem != NULL && *stem != NULL; stem++)
        VEC_PUSH(arena, &names, linkage_library_name(arena, *stem));
    const size_t plain_count = names.count;
    for (const char *const *folder = loaded_libraries_usual_folders;
         plain_count > 0 && *folder != NULL; folder++)
        add_versioned(arena, path_resolve(arena, path_folder(arena, real_path), *folder),
                      plain_count, &names);
    return names;
}
