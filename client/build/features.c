#include "client/build/features.h"

#include "client/probes/probe.h"
#include "proto/base/shell.h"

struct feature_check {
    struct features *features;
    struct arena *arena;
    const struct feature_rules *rules;
    struct route *route;
    struct sources *sources;
    struct table tried; /* each pair of a feature and flags that was probed */
    bool *is_used;
    const char *error;
};

static void decide_without_probe(struct feature_check *check, const struct strings *names,
                                 const char *why_missing)
{
    for (size_t i = 0; i < names->count && check->error == NULL; i++) {
        size_t index = 0;
        check->error =
            manifest_find_feature(check->features->manifest, check->arena, names->items[i], &index);
        if (check->error == NULL && why_missing == NULL &&
            check->features->states[index].why_missing != NULL)
            check->error =
                arena_printf(check->arena, "'%s' is both disabled and required", names->items[i]);
        if (check->error == NULL)
            check->features->states[index] =
                (struct feature_state){.why_missing = why_missing, .is_decided = true};
    }
}

/* A probe takes a variant's options and folders, but not its macros or its stage. */
static struct glslc_flags probe_flags(struct arena *arena, const struct manifest *manifest,
                                      const struct attributes *attributes)
{
    struct glslc_flags flags = glslc_flags_shared_options(&attributes->flags, arena);
    flags.defines = manifest->attributes.flags.defines;
    flags.include_dirs = attributes->flags.include_dirs;
    return flags;
}

static struct hash identify(struct arena *arena, const struct glslc_flags *flags)
{
    struct strings words = options_to_flags(&flags->options, arena);
    strings_extend(arena, &words, &flags->include_dirs);
    return hash_of(slice_of(shell_join(arena, &words)));
}

static void probe(struct feature_check *check, size_t index, struct glslc_flags flags,
                  struct hash flags_id, struct arena *scratch)
{
    const struct feature *feature = &check->features->manifest->features.items[index];
    struct feature_state *state = &check->features->states[index];
    const struct {
        struct hash flags;
        size_t feature;
    } key = {flags_id, index};
    check->is_used[index] = true;
    if (state->is_decided || !table_add(&check->tried, SLICE_OVER(key)))
        return;
    const struct strings words = options_to_flags(&flags.options, scratch);
    const char *spelled = shell_join(scratch, &words);
    struct probe_result result =
        probe_run(check->route, check->sources, scratch, feature->probe, &flags);
    if (result.failed_step == STEP_OPTIMIZER && check->rules->allows_unoptimized) {
        options_add(&flags.options, scratch, "-O0");
        result = probe_run(check->route, check->sources, scratch, feature->probe, &flags);
    }
    if (!probe_is_extension(feature->probe))
        VEC_PUSH(scratch, &result.headers, feature->probe);
    for (size_t i = 0; i < result.headers.count; i++)
        VEC_PUSH(check->arena, &check->features->probe_files,
                 arena_text(check->arena, result.headers.items[i]));
    state->is_decided = result.answer != PROBE_YES;
    if (result.answer == PROBE_UNKNOWN)
        check->error = arena_printf(check->arena, "cannot tell whether the toolchain has '%s':\n%s",
                                    feature->name, result.message);
    else if (result.answer == PROBE_NO)
        state->why_missing = arena_printf(check->arena, "%s fails in the %s%s%s", feature->probe,
                                          probe_step_name(result.failed_step),
                                          words.count > 0 ? " with " : "", spelled);
}

static void probe_all(struct feature_check *check, const struct variants *variants)
{
    const struct manifest *manifest = check->features->manifest;
    struct arena scratch = {0};
    for (size_t i = 0; i < variants->count && check->error == NULL; i++) {
        const struct attributes attributes =
            variant_attributes(&variants->items[i], &scratch, manifest);
        const struct glslc_flags flags = probe_flags(&scratch, manifest, &attributes);
        const struct hash id = identify(&scratch, &flags);
        for (size_t j = 0; j < attributes.requires.count; j++)
            probe(check, attributes.requires.items[j], flags, id, &scratch);
        arena_close(&scratch);
    }
    const struct glslc_flags flags = probe_flags(&scratch, manifest, &manifest->attributes);
    for (size_t i = 0; i < manifest->features.count && check->error == NULL; i++) {
        if (!check->is_used[i])
            probe(check, i, flags, (struct hash){0}, &scratch);
    }
    arena_close(&scratch);
}

static void drop_unavailable(struct features *features, struct variants *variants)
{
    size_t kept = 0;
    for (size_t i = 0; i < variants->count; i++) {
        struct arena scratch = {0};
        const struct attributes attributes =
            variant_attributes(&variants->items[i], &scratch, features->manifest);
        size_t met = 0;
        while (met < attributes.requires.count &&
               features->states[attributes.requires.items[met]].why_missing == NULL)
            met++;
        if (met == attributes.requires.count)
            variants->items[kept++] = variants->items[i];
        else
            features->states[attributes.requires.items[met]].skipped++;
        arena_close(&scratch);
    }
    features->skipped = variants->count - kept;
    variants->count = kept;
}

const char *features_decide(struct features *features, struct arena *arena,
                            const struct feature_rules *rules, struct route *route,
                            struct sources *sources, struct variants *variants)
{
    const size_t count = features->manifest->features.count;
    features->states = ARENA_NEW(arena, struct feature_state, count);
    struct feature_check check = {
        features, arena, rules, route, sources, {0}, ARENA_NEW(arena, bool, count), NULL};
    decide_without_probe(&check, &rules->disabled, "it was disabled");
    decide_without_probe(&check, &rules->required, NULL);
    if (count > 0) {
        probe_all(&check, variants);
        drop_unavailable(features, variants);
    }
    table_close(&check.tried);
    return check.error;
}
