#include "client/variants/features.h"

#include "client/probes/probe.h"
#include "proto/base/shell.h"

struct decider {
    struct features *features;
    struct arena *arena;
    const struct feature_rules *rules;
    struct route *route;
    struct sources *sources;
    struct table tried; /* of a feature with a set of flags */
    bool *is_used;
    const char *error;
};

static void override(struct decider *decider, const struct strings *names, const char *lack)
{
    for (size_t i = 0; i < names->count && decider->error == NULL; i++) {
        size_t index = 0;
        decider->error = manifest_find_feature(decider->features->manifest, decider->arena,
                                               names->items[i], &index);
        if (decider->error == NULL && lack == NULL && decider->features->states[index].lack != NULL)
            decider->error =
                arena_printf(decider->arena, "'%s' is both disabled and required", names->items[i]);
        if (decider->error == NULL)
            decider->features->states[index] =
                (struct feature_state){.lack = lack, .is_decided = true};
    }
}

/* A probe takes a variant's options and folders, but not its macros or its stage. */
static struct glslc_flags probe_flags(struct arena *arena, const struct manifest *manifest,
                                      const struct layer *layer)
{
    struct glslc_flags flags = glslc_flags_shared_options(&layer->flags, arena);
    flags.defines = manifest->layer.flags.defines;
    flags.include_dirs = layer->flags.include_dirs;
    return flags;
}

static struct hash identify(struct arena *arena, const struct glslc_flags *flags)
{
    struct strings words = options_to_flags(&flags->options, arena);
    strings_extend(arena, &words, &flags->include_dirs);
    return hash_of(slice_of(shell_join(arena, &words)));
}

static void probe(struct decider *decider, size_t index, struct glslc_flags flags,
                  struct hash flags_id, struct arena *scratch)
{
    const struct feature *feature = &decider->features->manifest->features.items[index];
    struct feature_state *state = &decider->features->states[index];
    const struct {
        struct hash flags;
        size_t feature;
    } key = {flags_id, index};
    decider->is_used[index] = true;
    if (state->is_decided || !table_add(&decider->tried, SLICE_OVER(key)))
        return;
    const struct strings words = options_to_flags(&flags.options, scratch);
    const char *spelled = shell_join(scratch, &words);
    struct probe_result result =
        probe_run(decider->route, decider->sources, scratch, feature->probe, &flags);
    if (result.failed_step == STEP_OPTIMIZER && decider->rules->allows_unoptimized) {
        options_add(&flags.options, scratch, "-O0");
        result = probe_run(decider->route, decider->sources, scratch, feature->probe, &flags);
    }
    if (!probe_is_extension(feature->probe))
        VEC_PUSH(scratch, &result.headers, feature->probe);
    for (size_t i = 0; i < result.headers.count; i++)
        VEC_PUSH(decider->arena, &decider->features->probe_files,
                 arena_text(decider->arena, result.headers.items[i]));
    state->is_decided = result.answer != PROBE_YES;
    if (result.answer == PROBE_UNKNOWN)
        decider->error =
            arena_printf(decider->arena, "cannot tell whether the toolchain has '%s':\n%s",
                         feature->name, result.message);
    else if (result.answer == PROBE_NO)
        state->lack = arena_printf(decider->arena, "%s fails in the %s%s%s", feature->probe,
                                   probe_step_name(result.failed_step),
                                   words.count > 0 ? " with " : "", spelled);
}

static void probe_all(struct decider *decider, const struct variants *variants)
{
    const struct manifest *manifest = decider->features->manifest;
    struct arena scratch = {0};
    for (size_t i = 0; i < variants->count && decider->error == NULL; i++) {
        const struct layer layer = variant_layer(&variants->items[i], &scratch, manifest);
        const struct glslc_flags flags = probe_flags(&scratch, manifest, &layer);
        const struct hash id = identify(&scratch, &flags);
        for (size_t j = 0; j < layer.requires.count; j++)
            probe(decider, layer.requires.items[j], flags, id, &scratch);
        arena_close(&scratch);
    }
    const struct glslc_flags flags = probe_flags(&scratch, manifest, &manifest->layer);
    for (size_t i = 0; i < manifest->features.count && decider->error == NULL; i++) {
        if (!decider->is_used[i])
            probe(decider, i, flags, (struct hash){0}, &scratch);
    }
    arena_close(&scratch);
}

static void drop_unavailable(struct features *features, struct variants *variants)
{
    size_t kept = 0;
    for (size_t i = 0; i < variants->count; i++) {
        struct arena scratch = {0};
        const struct layer layer = variant_layer(&variants->items[i], &scratch, features->manifest);
        size_t met = 0;
        while (met < layer.requires.count &&
               features->states[layer.requires.items[met]].lack == NULL)
            met++;
        if (met == layer.requires.count)
            variants->items[kept++] = variants->items[i];
        else
            features->states[layer.requires.items[met]].skipped++;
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
    struct decider decider = {
        features, arena, rules, route, sources, {0}, ARENA_NEW(arena, bool, count), NULL};
    override(&decider, &rules->disabled, "it was disabled");
    override(&decider, &rules->required, NULL);
    if (count > 0) {
        probe_all(&decider, variants);
        drop_unavailable(features, variants);
    }
    table_close(&decider.tried);
    return decider.error;
}
