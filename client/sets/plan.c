#include "client/sets/plan.h"

#include "client/compilers/call_file.h"
#include "client/compilers/compilers.h"
#include "client/sets/manifest/load.h"
#include "client/sets/plan_files.h"
#include "client/variant/dialect_names.h"
#include "proto/base/path.h"

const char *plan_module_path(const struct build_options *options, struct arena *arena,
                             const struct variant *variant)
{
    return path_resolve(arena, options->output_folder != NULL ? options->output_folder : "",
                        variant->file_name);
}

struct variant_spec plan_variant_spec(const struct plan *plan, struct arena *arena,
                                      const struct variant *variant)
{
    const struct resolved resolved =
        resolve_variant(&plan->resolver, variant, arena, BRACES_EXPANDED);
    struct variant_spec spec = {.name = variant->name,
                                .source = variant->source,
                                .flags = resolved.flags,
                                .steps = resolved.steps,
                                .validates = resolved.validates,
                                .allows_unoptimized = plan->allows_unoptimized};
    if (resolved.has_expanded_value)
        spec.typed_defines =
            resolve_variant(&plan->resolver, variant, arena, BRACES_KEPT).flags.defines;
    return spec;
}

/*
 * Returns an error if --toolchain names a kind of compiler that the manifest does not use. A
 * toolchain from the environment or the config file is not checked: it may be for another project.
 */
static const char *check_toolchain_flag(const struct manifest *manifest, struct build *build)
{
    const struct setting_value *toolchain =
        &build->setups->base->settings.values[SETTING_TOOLCHAIN];
    if (toolchain->source != SOURCE_FLAG || manifest->uses[dialect_of_program(toolchain->text)])
        return NULL;
    const struct compiler *used =
        manifest->shaders.count > 0 ? manifest->shaders.items[0].compiler : manifest->compiler;
    return setup_check_kind(&setups_get(build->setups, used)->setup, "this manifest");
}

/* Checks that each compiler that the manifest uses accepts the command line's flags. */
static const char *check_extra_flags(const struct manifest *manifest, struct build *build)
{
    const char *problem = NULL;
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT && problem == NULL; dialect++) {
        struct compile_flags flags = {.compiler = compilers_for_dialect(dialect)};
        if (manifest->uses[dialect] && dialect_rules(dialect)->manifest_name != NULL)
            problem = compile_flags_parse(&flags, &build->arena, &build->sources,
                                          &build->options->extra_flags);
    }
    return problem;
}

static const char *load_manifest(struct plan *plan, struct build *build)
{
    const char *error =
        manifest_load(&plan->manifest, &build->arena, &build->sources, build->options->input,
                      dialect_names_toolchain_kind(&build->setups->base->settings));
    if (error != NULL)
        return error;
    error = check_toolchain_flag(&plan->manifest, build);
    if (error == NULL)
        error = check_extra_flags(&plan->manifest, build);
    return error != NULL ? arena_printf(&build->arena, "shaderd: %s", error) : NULL;
}

static void init_resolver(struct plan *plan, struct build *build)
{
    const struct settings *settings = &build->setups->base->settings;
    plan->resolver = (struct resolver){.manifest = &plan->manifest,
                                       .sources = &build->sources,
                                       .extra_flags = build->options->extra_flags};
    if (settings_is_given(settings, SETTING_VALIDATE))
        plan->resolver.validation =
            settings_is_on(settings, SETTING_VALIDATE) ? VALIDATION_STRICT : VALIDATION_OFF;
}

/*
 * Finds the compilers and tools of the selected variants only, so that --only works even if another
 * variant's compiler is not installed.
 */
static const char *find_toolchains(const struct plan *plan, struct build *build)
{
    const char *problem = NULL;
    for (size_t i = 0; i < plan->selected.count && problem == NULL; i++) {
        const struct variant *variant = &plan->variants.items[plan->selected.items[i]];
        problem = setups_get(build->setups, variant->shader->compiler)->problem;
        for (enum dialect tool = 0; tool < DIALECT_COUNT && problem == NULL; tool++) {
            if (variant->runs_tool[tool])
                problem = setups_get(build->setups, compilers_for_dialect(tool))->problem;
        }
        if (problem != NULL)
            problem = place_describe(&variant->shader->place, &build->arena, problem);
    }
    return problem;
}

static const char *list_entry(const struct plan *plan, struct build *build,
                              const struct variant *variant, bool names_compiler)
{
    if (!build->options->lists_commands)
        return variant->name;
    struct arena scratch = {0};
    const struct resolved resolved =
        resolve_variant(&plan->resolver, variant, &scratch, BRACES_EXPANDED);
    const char *output = plan_module_path(build->options, &scratch, variant);
    struct buf line = {0};
    buf_puts(&line, compile_flags_line(&resolved.flags, &scratch, variant->source, output));
    if (resolved.steps.count > 0)
        progress_add_diagnostic(&build->progress, DIAGNOSTIC_NOTE,
                                SLICE("shaderd: the steps of 'then' are not among these commands"),
                                NULL, NULL);
    /* The line's ending tells `build --commands` which compiler to run. */
    if (names_compiler)
        call_file_put_ending(&line, resolved.flags.compiler, plan->manifest.working_folder);
    arena_close(&scratch);
    return arena_take(&build->arena, &line).data;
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
    bool mixes_compilers = false;
    for (size_t i = 0; i < plan->manifest.shaders.count; i++)
        mixes_compilers |= plan->manifest.shaders.items[i].compiler != plan->manifest.compiler;
    for (size_t i = 0; i < plan->selected.count && build->options->lists; i++) {
        const char *line = list_entry(plan, build, &plan->variants.items[plan->selected.items[i]],
                                      mixes_compilers);
        VEC_PUSH(&build->arena, &build->listed, line);
    }
}

const char *plan_make(struct plan *plan, struct build *build)
{
    struct arena *arena = &build->arena;
    *plan = (struct plan){.allows_unoptimized = build->options->features.allows_unoptimized};
    init_resolver(plan, build);
    const char *error = load_manifest(plan, build);
    if (error == NULL)
        error = variants_expand(&plan->variants, arena, &build->sources, &plan->manifest);
    if (error == NULL)
        error = features_decide(&plan->features, arena, &build->options->features, build->route,
                                build->setups, &plan->resolver, &plan->variants);
    if (error == NULL)
        error = variants_check_names(&plan->variants, arena);
    if (error == NULL)
        error = plan_files_name(&plan->variants, arena, &plan->resolver);
    if (error == NULL)
        error = selection_make(&plan->selected, arena, &build->options->only, &plan->manifest,
                               &plan->variants);
    if (error == NULL && !build->options->lists)
        error = find_toolchains(plan, build);
    if (error == NULL)
        report_plan(plan, build);
    return error;
}
