/* Manifests, as far as their variants' names and flags. */
#include "client/build/manifest/variants.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MAX_EXPANDED = 200 };

static void expand(struct arena *arena, const struct manifest *manifest)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->shaders.count; i++)
        count += manifest->shaders.items[i].combination_count;
    struct variants variants = {0};
    if (count > MAX_EXPANDED || variants_expand(&variants, arena, manifest) != NULL)
        return;
    for (size_t i = 0; i < variants.count; i++) {
        const char *name = variants.items[i].name;
        assert(name[0] != '/' && name[0] != '.' && strstr(name, "/.") == NULL);
        variant_attributes(&variants.items[i], arena, manifest);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice input = {size > 0 ? (const char *)data : "", size};
    struct arena arena = {0};
    struct sources sources = {0};
    struct manifest manifest;
    sources_overlay(&sources, "manifest", sources_add(&sources, input));
    sources_overlay(&sources, "a.comp", sources_add(&sources, SLICE("")));
    if (manifest_load(&manifest, &arena, &sources, "manifest") == NULL)
        expand(&arena, &manifest);
    sources_close(&sources);
    arena_close(&arena);
    return 0;
}
