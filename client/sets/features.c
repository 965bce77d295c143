#include "client/sets/features.h"

#include "client/probes/probe.h"
#include "client/sets/locations.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"

/* A small batch wastes few probes on a feature that an earlier probe has settled. */
enum { MAX_BATCH_SIZE = 16 };

/* A variant's flags, and a hash of those among them that affect a probe. */
struct probe_flags {
    struct compile_flags variant;
    struct hash id;
};

struct feature_check {
    struct features *features;
    struct arena *arena;
    const struct feature_rules *rules;
    struct route *route;
    struct setups *setups;
    const struct resolver *resolver;
    struct compile_flags top_level;
    struct table tried; /* each pair of a feature and flags that was probed */
    bool *is_used;
    bool *was_probed;
    const char *error;

    /* The probes that wait to be run together, and the index of each one's feature. */
    struct probe batch[MAX_BATCH_SIZE];
    size_t batch_features[MAX_BATCH_SIZE];
    size_t batch_size;
    struct arena batch_arena;
};

static void decide_without_probe(struct feature_check *check, const struct strings *names,
                                 const char *why_missing)
{
    for (size_t i = 0; i < names->count && check->error == NULL; i++) {
        size_t index = 0;
        const char *problem =
            manifest_find_feature(check->resolver->manifest, check->arena, names->items[i], &index);
        if (problem == NULL && why_missing == NULL &&
            check->features->states[index].why_missing != NULL)
            problem =
                arena_printf(check->arena, "'%s' is both disabled and required", names->items[i]);
        if (problem != NULL)
            check->error = arena_printf(check->arena, "shaderd: %s", problem);
        else
            check->features->states[index] =
                (struct feature_state){.why_missing = why_missing, .is_decided = true};
    }
}

static struct probe_flags identify(const struct compile_flags *variant, struct arena *arena)
{
    struct compile_flags kept = compile_flags_for_probe(variant, arena, "");
    const char *text =
        arena_printf(arena, "%s %s %s", dialect_rules(kept.compiler->dialect)->name,
                     compile_flags_spell(&kept, arena), shell_join(arena, &kept.include_dirs));
    return (struct probe_flags){*variant, hash_of(slice_of(text))};
}

/*
 * Returns whether the compiler of `flags` reads the language of the feature's probe. Slang and DXC
 * get no GLSL probes, and only Slang gets Slang probes.
 */
static bool can_probe(const struct feature_check *check, size_t index,
                      const struct probe_flags *flags)
{
    const struct dialect_rules *rules = dialect_rules(flags->variant.compiler->dialect);
    const char *extension = path_extension(check->resolver->manifest->features.items[index].probe);
    if (text_equal(extension, "slang"))
        return text_equal(rules->manifest_name, "slang");
    return text_equal(extension, "hlsl") || !rules->lists_candidates;
}

/*
 * Returns whether the feature is undecided and not yet probed with these flags. Marks the pair as
 * tried.
 */
static bool is_new(struct feature_check *check, size_t index, const struct probe_flags *flags)
{
    const struct {
        struct hash flags;
        uint64_t feature;
    } key = {flags->id, index};
    return check->error == NULL && !check->features->states[index].is_decided &&
           table_add(&check->tried, SLICE_OVER(key));
}

/* Quotes the first error, which tells a missing extension from a target that is too old for it. */
static const char *describe_failure(struct arena *arena, const char *subject, const char *flags,
                                    const struct probe_result *result)
{
    const struct locations all = locations_find(arena, slice_of(result->message), DIAGNOSTIC_ERROR);
    const struct slice error = locations_first_of(&all, DIAGNOSTIC_ERROR).text;
    struct buf text = {0};
    buf_printf(&text, "%s fails in the %s", subject, probe_step_name(result->failed_step));
    if (flags[0] != '\0')
        buf_printf(&text, " with %s", flags);
    if (error.size > 0)
        buf_printf(&text, ": %.*s", (int)error.size, error.data);
    return arena_take(arena, &text).data;
}

/*
 * Decides the feature if this probe settles it. A feature that variants use is missing once a probe
 * fails. Any other feature is available once a probe passes.
 */
static void take_result(struct feature_check *check, size_t index, struct probe *probe)
{
    struct feature_state *state = &check->features->states[index];
    if (state->is_decided)
        return;
    const struct probe_result *result = &probe->result;
    const char *spelled = compile_flags_spell(&probe->flags, &check->batch_arena);
    if (result->failed_step == STEP_OPTIMIZER && check->rules->allows_unoptimized) {
        compile_flags_drop_optimizer(&probe->flags, &check->batch_arena);
        probes_run(check->route, check->resolver->sources, &check->batch_arena, probe, 1);
    }
    struct strings *files = &check->features->probe_files;
    for (size_t i = 0; i < result->headers.count; i++)
        VEC_PUSH(check->arena, files, arena_text(check->arena, result->headers.items[i]));
    if (!probe_is_extension(probe->subject))
        VEC_PUSH(check->arena, files, probe->subject);
    if (result->answer == PROBE_UNKNOWN)
        check->error =
            arena_printf(check->arena, "shaderd: cannot tell whether the toolchain has '%s':\n%s",
                         check->resolver->manifest->features.items[index].name, result->message);
    const bool has_failed = result->answer == PROBE_NO;
    state->why_missing =
        has_failed ? describe_failure(check->arena, probe->subject, spelled, result) : NULL;
    state->is_decided = has_failed == check->is_used[index];
}

static void run_batch(struct feature_check *check)
{
    if (check->batch_size > 0 && check->error == NULL)
        probes_run(check->route, check->resolver->sources, &check->batch_arena, check->batch,
                   check->batch_size);
    for (size_t i = 0; i < check->batch_size && check->error == NULL; i++)
        take_result(check, check->batch_features[i], &check->batch[i]);
    check->batch_size = 0;
    arena_close(&check->batch_arena);
}

/*
 * Adds the feature's probe to the batch, with the flags of `variant`, or of the top level if that
 * is null. The probe gets the defines of the top level, and not those of the variant.
 */
static void add_probe(struct feature_check *check, size_t index, const struct variant *variant)
{
    const struct feature *feature = &check->resolver->manifest->features.items[index];
    const struct compile_flags given =
        resolve_variant(check->resolver, variant, &check->batch_arena, BRACES_EXPANDED).flags;
    check->was_probed[index] = true;
    const struct chosen_setup *chosen = setups_get(check->setups, given.compiler);
    if (chosen->problem != NULL) {
        check->error = place_describe(&feature->place, check->arena, chosen->problem);
        return;
    }
    struct compile_flags flags =
        compile_flags_for_probe(&given, &check->batch_arena, feature->probe);
    flags.defines = check->top_level.defines;
    check->batch_features[check->batch_size] = index;
    check->batch[check->batch_size++] =
        (struct probe){.subject = feature->probe, .flags = flags, .setup = &chosen->setup};
    if (check->batch_size == MAX_BATCH_SIZE)
        run_batch(check);
}

static void probe_used(struct feature_check *check, const struct feature_tests *tests,
                       const struct variant *variant, const struct probe_flags *flags)
{
    for (size_t i = 0; i < tests->count; i++) {
        const size_t index = tests->items[i].feature;
        if (tests->items[i].wants_missing || !can_probe(check, index, flags))
            continue;
        check->is_used[index] = true;
        if (is_new(check, index, flags))
            add_probe(check, index, variant);
    }
}

static void probe_unused(struct feature_check *check, const struct variant *sample,
                         const struct probe_flags *flags)
{
    for (size_t i = 0; i < check->resolver->manifest->features.count; i++) {
        if (!check->is_used[i] && can_probe(check, i, flags) && is_new(check, i, flags))
            add_probe(check, i, sample);
    }
    run_batch(check);
}

static void probe_all(struct feature_check *check, const struct variants *variants)
{
    /*
     * If the top-level flags name no target environment, unused features are probed with the
     * variants' flags, since those show what the manifest targets.
     */
    const bool needs_variants = !compile_flags_name_target(&check->top_level);
    struct table seen = {0};
    struct variants samples = {0}; /* one variant for each distinct set of flags */
    struct arena scratch = {0};
    for (size_t i = 0; i < variants->count && check->error == NULL; i++) {
        const struct resolved resolved =
            resolve_variant(check->resolver, &variants->items[i], &scratch, BRACES_EXPANDED);
        const struct probe_flags flags = identify(&resolved.flags, &scratch);
        check->error = resolved.error != NULL ? arena_text(check->arena, resolved.error) : NULL;
        probe_used(check, &resolved.requires, &variants->items[i], &flags);
        probe_used(check, &resolved.tested, &variants->items[i], &flags);
        const bool is_of_other_compiler = resolved.flags.compiler != check->top_level.compiler;
        if ((needs_variants || is_of_other_compiler) && table_add(&seen, SLICE_OVER(flags.id)))
            VEC_PUSH(check->arena, &samples, variants->items[i]);
        arena_close(&scratch);
    }
    const bool tries_top_level = !needs_variants || samples.count == 0;
    for (size_t i = 0; i < samples.count + tries_top_level; i++) {
        const struct variant *sample = i < samples.count ? &samples.items[i] : NULL;
        const struct resolved resolved =
            resolve_variant(check->resolver, sample, &scratch, BRACES_EXPANDED);
        const struct probe_flags flags = identify(&resolved.flags, &scratch);
        probe_unused(check, sample, &flags);
        arena_close(&scratch);
    }
    table_close(&seen);
}

static void check_all_were_probed(struct feature_check *check)
{
    const struct manifest *manifest = check->resolver->manifest;
    for (size_t i = 0; i < manifest->features.count && check->error == NULL; i++) {
        const struct feature *feature = &manifest->features.items[i];
        if (!check->was_probed[i] && !check->features->states[i].is_decided)
            check->error = place_describe(
                &feature->place, check->arena,
                arena_printf(check->arena, "no compiler of this manifest reads the probe %s",
                             feature->probe));
    }
}

static void drop_unavailable(struct features *features, const struct resolver *resolver,
                             struct variants *variants)
{
    size_t kept = 0;
    for (size_t i = 0; i < variants->count; i++) {
        struct arena scratch = {0};
        const struct resolved resolved =
            resolve_variant(resolver, &variants->items[i], &scratch, BRACES_EXPANDED);
        const struct feature_test *unmet =
            feature_tests_first_unmet(&resolved.requires, resolver->is_missing);
        if (unmet == NULL)
            variants->items[kept++] = variants->items[i];
        else
            features->states[unmet->feature].skipped += !unmet->wants_missing;
        arena_close(&scratch);
    }
    features->skipped = variants->count - kept;
    variants->count = kept;
}

static void publish(const struct features *features, struct arena *arena, struct resolver *resolver)
{
    bool *is_missing = ARENA_NEW(arena, bool, resolver->manifest->features.count);
    for (size_t i = 0; i < resolver->manifest->features.count; i++)
        is_missing[i] = features->states[i].why_missing != NULL;
    resolver->is_missing = is_missing;
}

const char *features_decide(struct features *features, struct arena *arena,
                            const struct feature_rules *rules, struct route *route,
                            struct setups *setups, struct resolver *resolver,
                            struct variants *variants)
{
    const size_t count = resolver->manifest->features.count;
    features->states = ARENA_NEW(arena, struct feature_state, count);
    struct feature_check check = {.features = features,
                                  .arena = arena,
                                  .rules = rules,
                                  .route = route,
                                  .setups = setups,
                                  .resolver = resolver,
                                  .is_used = ARENA_NEW(arena, bool, count),
                                  .was_probed = ARENA_NEW(arena, bool, count)};
    decide_without_probe(&check, &rules->disabled, "it was disabled");
    decide_without_probe(&check, &rules->required, NULL);
    /* While probing, resolve each variant's flags as if every undecided feature were available. */
    publish(features, arena, resolver);
    if (count > 0 && check.error == NULL) {
        check.top_level = resolve_variant(resolver, NULL, arena, BRACES_EXPANDED).flags;
        probe_all(&check, variants);
        check_all_were_probed(&check);
        publish(features, arena, resolver);
        drop_unavailable(features, resolver, variants);
    }
    table_close(&check.tried);
    return check.error;
}
