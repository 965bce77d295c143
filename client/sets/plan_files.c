#include "client/sets/plan_files.h"

#include "proto/base/path.h"

/* Only Slang and DXC, whose requests list candidates and outputs, have targets besides SPIR-V. */
static bool has_other_targets(const struct compiler *compiler)
{
    return dialect_rules(compiler->dialect)->lists_candidates;
}

/* Names must differ, so a name may carry its extension in order to tell two targets apart. */
static const char *with_extension(struct arena *arena, const char *name, const char *extension)
{
    return text_equal(path_extension(name), extension)
               ? name
               : arena_printf(arena, "%s.%s", name, extension);
}

/* Returns an error message, allocated in `scratch`, or null. */
static const char *name_files(struct variant *variant, struct arena *arena, struct arena *scratch,
                              const struct resolver *resolver)
{
    const struct resolved resolved = resolve_variant(resolver, variant, scratch, BRACES_EXPANDED);
    if (resolved.error != NULL)
        return resolved.error;
    const struct compiler *compiler = resolved.flags.compiler;
    const char *extension =
        has_other_targets(compiler)
            ? compiler->apply_flags(&resolved.flags, scratch, variant->source).extension
            : NULL;
    variant->is_spirv = extension == NULL;
    if (!variant->is_spirv)
        variant->file_name = with_extension(arena, variant->name, extension);
    if (!variant->is_spirv && resolved.steps.count > 0)
        return place_describe(&resolved.first_step->place, scratch,
                              arena_printf(scratch, "a step needs SPIR-V, but the flags make %s",
                                           variant->file_name));
    for (size_t i = 0; i < resolved.steps.count; i++) {
        variant->runs_tool[resolved.steps.items[i].flags.compiler->dialect] = true;
        if (resolved.steps.items[i].output != NULL)
            VEC_PUSH(arena, &variant->step_files,
                     arena_text(arena, resolved.steps.items[i].output));
    }
    return NULL;
}

const char *plan_files_name(struct variants *variants, struct arena *arena,
                            const struct resolver *resolver)
{
    const char *error = NULL;
    for (size_t i = 0; i < variants->count && error == NULL; i++) {
        struct variant *variant = &variants->items[i];
        if (!has_other_targets(variant->shader->compiler) && !resolve_can_fail(resolver, variant))
            continue;
        struct arena scratch = {0};
        error = name_files(variant, arena, &scratch, resolver);
        error = error != NULL ? arena_text(arena, error) : NULL;
        arena_close(&scratch);
    }
    return error;
}
