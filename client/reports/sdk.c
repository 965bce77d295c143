#include "client/reports/sdk.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"

#include <stdlib.h>

const char *sdk_find_any(struct arena *arena, const struct strings *names)
{
    const char *const prefixes[] = {self_variable("VULKAN_SDK"), SHADERC_PREFIX, "/usr/local",
                                    "/usr"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (prefixes[i] == NULL || prefixes[i][0] == '\0')
            continue;
        for (size_t j = 0; j < names->count; j++) {
            const char *path = path_resolve(arena, prefixes[i], names->items[j]);
            if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR)
                return path;
        }
    }
    return NULL;
}

const char *sdk_find(struct arena *arena, const char *name)
{
    const struct strings names = strings_over(&name, 1);
    return sdk_find_any(arena, &names);
}
