/* Manifests, as far as their variants' names and flags. */
#include "client/compilers/glslc/glslc.h"
#include "client/sets/manifest/load.h"
#include "client/sets/manifest/resolve.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MAX_EXPANDED = 200 };

static void expand(struct arena *arena, struct sources *sources, const struct manifest *manifest)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->shaders.count; i++)
        count += manifest->shaders.items[i].combination_count;
    struct variants variants = {0};
    if (count > MAX_EXPANDED || variants_expand(&variants, arena, sources, manifest) != NULL)
        return;
    const struct resolver resolver = {
        .manifest = manifest,
        .sources = sources,
        .is_missing = ARENA_NEW(arena, bool, manifest->features.count),
    };
    variants_check_names(&variants, arena);
    for (size_t i = 0; i < variants.count; i++) {
        const struct variant *variant = &variants.items[i];
        assert(variant->name[0] != '/' && variant->name[0] != '.' &&
               strstr(variant->name, "/.") == NULL);
        const char *error = resolve_variant(&resolver, variant, arena, BRACES_EXPANDED).error;
        assert(error == NULL || resolve_can_fail(&resolver, variant));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice input = {size > 0 ? (const char *)data : "", size};
    if (slice_contains(input, SLICE("**"))) /* which could search the whole disk */
        return 0;
    struct arena arena = {0};
    struct sources sources = {0};
    struct manifest manifest;
    sources_overlay(&sources, "manifest", sources_add(&sources, input));
    sources_overlay(&sources, "a.comp", sources_add(&sources, SLICE("")));
    if (manifest_load(&manifest, &arena, &sources, "manifest", &glslc_compiler) == NULL)
        expand(&arena, &sources, &manifest);
    sources_close(&sources);
    arena_close(&arena);
    return 0;
}
