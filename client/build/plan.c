#include "client/build/plan.h"

#include "client/build/manifest/load.h"
#include "client/compilers/compilers.h"
#include "proto/base/path.h"

const char *plan_module_path(const struct build_options *options, struct arena *arena,
                             const struct variant *variant)
{
    return path_resolve(arena, options->output_folder != NULL ? options->output_folder : "",
                        variant->file_name);
}

/* Loads the manifest, and finds a toolchain of the compiler that it names. */
static const char *load_manifest(struct plan *plan, struct build *build)
{
    struct setup *setup = build->setup;
    const char *toolchain = settings_text(&setup->settings, SETTING_TOOLCHAIN);
    const char *error = manifest_load(&plan->manifest, &build->arena, &build->sources,
                                      build->options->input, compilers_for_name(toolchain));
    if (error != NULL)
        return error;
    if (plan->manifest.compiler != setup->compiler)
        error = setup_choose(setup, plan->manifest.compiler, NULL);
    /* A toolchain in the environment or the config file may be meant for another build. */
    if (setup->settings.values[SETTING_TOOLCHAIN].source == SOURCE_FLAG && error == NULL)
        error = setup_check_kind(setup, "this manifest");
    return error != NULL ? arena_printf(&build->arena, "shaderd: %s", error) : NULL;
}

static const char *init_resolver(struct plan *plan, struct build *build)
{
    const struct settings *settings = &build->route->setup->settings;
    plan->resolver = (struct resolver){.manifest = &plan->manifest,
                                       .sources = &build->sources,
                                       .extra_flags = build->options->extra_flags};
    if (settings_is_given(settings, SETTING_VALIDATE))
        plan->resolver.validation =
            settings_is_on(settings, SETTING_VALIDATE) ? VALIDATION_STRICT : VALIDATION_OFF;
    struct compile_flags flags = {.compiler = plan->manifest.compiler};
    const char *problem =
        compile_flags_parse(&flags, &build->arena, &build->sources, &build->options->extra_flags);
    return problem != NULL ? arena_printf(&build->arena, "shaderd: %s", problem) : NULL;
}

static const char *check_templates(const struct plan *plan, struct arena *arena)
{
    const char *error = NULL;
    for (size_t i = 0; i < plan->variants.count && error == NULL; i++) {
        const struct variant *variant = &plan->variants.items[i];
        struct arena scratch = {0};
        if (resolve_can_fail(&plan->resolver, variant))
            error = resolve_variant(&plan->resolver, variant, &scratch, BRACES_EXPANDED).error;
        error = error != NULL ? arena_text(arena, error) : NULL;
        arena_close(&scratch);
    }
    return error;
}

static const char *list_entry(const struct plan *plan, struct build *build,
                              const struct variant *variant)
{
    if (!build->options->lists_commands)
        return variant->name;
    struct arena scratch = {0};
    const struct resolved resolved =
        resolve_variant(&plan->resolver, variant, &scratch, BRACES_EXPANDED);
    const char *output = plan_module_path(build->options, &scratch, variant);
    const char *line = arena_text(
        &build->arena, compile_flags_line(&resolved.flags, &scratch, variant->source, output));
    arena_close(&scratch);
    return line;
}

static void report_plan(const struct plan *plan, struct build *build)
{
    json_t *features = json_put_array(build->report, "features");
    json_put_count(build->report, "skipped", plan->features.skipped);
    for (size_t i = 0; i < plan->manifest.features.count; i++) {
        const struct feature_state *state = &plan->features.states[i];
        json_t *feature = json_push_object(features);
        json_put_text(feature, "name", plan->manifest.features.items[i].name);
        json_put_flag(feature, "available", state->why_missing == NULL);
        json_put_text(feature, "why_not", state->why_missing);
        json_put_count(feature, "skipped", state->skipped);
    }
    for (size_t i = 0; i < plan->manifest.warnings.count; i++)
        progress_add_diagnostic(&build->progress, DIAGNOSTIC_WARNING,
                                slice_of(plan->manifest.warnings.items[i]), NULL, NULL);
    for (size_t i = 0; i < plan->selected.count && build->options->lists; i++) {
        const char *line = list_entry(plan, build, &plan->variants.items[plan->selected.items[i]]);
        VEC_PUSH(&build->arena, &build->listed, line);
    }
}

const char *plan_make(struct plan *plan, struct build *build)
{
    struct arena *arena = &build->arena;
    *plan = (struct plan){0};
    const char *error = load_manifest(plan, build);
    if (error == NULL)
        error = init_resolver(plan, build);
    if (error == NULL)
        error = variants_expand(&plan->variants, arena, &build->sources, &plan->manifest);
    if (error == NULL)
        error = features_decide(&plan->features, arena, &build->options->features, build->route,
                                &plan->resolver, &plan->variants);
    if (error == NULL)
        error = variants_check_names(&plan->variants, arena);
    if (error == NULL)
        error = check_templates(plan, arena);
    if (error == NULL)
        error = selection_make(&plan->selected, arena, &build->options->only, &plan->manifest,
                               &plan->variants);
    if (error == NULL)
        report_plan(plan, build);
    return error;
}
