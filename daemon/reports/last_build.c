#include "daemon/reports/last_build.h"

#include "proto/base/path.h"

#include <string.h>

enum { MAX_CANDIDATES = 5000 };

/* What tells one variant from another. */
struct variant {
    uint64_t options;      /* a digest of the flags and defines, in any order */
    uint64_t include_dirs; /* a digest of their absolute paths */
    const char *source;    /* absolute */
    const char *text;      /* a digest of the source's bytes */
    const char *name;      /* the source, from the working folder */
    const char *place;     /* the source and the output, from the folder they share; or null */
};

/* A higher one is better evidence that two requests are for one variant. */
enum likeness { UNLIKE, SAME_OUTPUT, SAME_OPTIONS, SAME_OPTIONS_AND_OUTPUT };

struct choice {
    const struct miss_inputs *inputs;
    enum likeness likeness;
    uint64_t built_ms;
};

static uint64_t digest_of(struct arena *arena, const char *name, const char *value)
{
    const struct hash hash = hash_of(slice_of(arena_printf(arena, "%s=%s", name, value)));
    uint64_t digest = 0;
    memcpy(&digest, hash.bytes, sizeof digest);
    return digest;
}

static const char *absolute(struct arena *arena, const char *folder, const char *path)
{
    return path_normalize(arena, path_resolve(arena, folder, path));
}

static const char *place_of(struct arena *arena, const char *source, const char *output)
{
    size_t shared = 0;
    for (size_t i = 0; source[i] != '\0' && source[i] == output[i]; i++)
        shared = source[i] == '/' ? i : shared;
    return arena_printf(arena, "%s\n%s", source + shared, output + shared);
}

static struct variant variant_of(struct arena *arena, const struct miss_inputs *inputs)
{
    const char *folder = inputs->working_folder;
    struct variant variant = {.source = absolute(arena, folder, inputs->source_name), .text = ""};
    const char *within = text_after(variant.source, folder);
    variant.name = within != NULL ? within : inputs->source_name;
    const char *output = inputs->output_name;
    if (output[0] != '\0' && !text_equal(output, "-") && text_after(output, "/dev/") == NULL)
        variant.place = place_of(arena, variant.source, absolute(arena, folder, output));
    for (size_t i = 0; i < inputs->list.count; i++) {
        const struct miss_input *input = &inputs->list.items[i];
        if (input->kind == MISS_INPUT_FLAG || input->kind == MISS_INPUT_DEFINE)
            variant.options += digest_of(arena, input->name, input->value);
        else if (input->kind == MISS_INPUT_PATH && !text_equal(input->name, MISS_INPUT_SOURCE_PATH))
            variant.include_dirs +=
                digest_of(arena, input->name, absolute(arena, folder, input->value));
        else if (input->kind == MISS_INPUT_FILE && input->name[0] == '\0')
            variant.text = input->value;
    }
    return variant;
}

static enum likeness likeness_of(const struct variant *a, const struct variant *b)
{
    const bool has_same_output =
        a->place != NULL && b->place != NULL && text_equal(a->place, b->place);
    if (a->options != b->options)
        return has_same_output ? SAME_OUTPUT : UNLIKE;
    if (has_same_output)
        return SAME_OPTIONS_AND_OUTPUT;
    /* Within one checkout, variants may differ by -I alone. Between checkouts, any path may. */
    if (text_equal(a->source, b->source))
        return a->include_dirs == b->include_dirs ? SAME_OPTIONS : UNLIKE;
    return text_equal(a->name, b->name) || text_equal(a->text, b->text) ? SAME_OPTIONS : UNLIKE;
}

/* A hit has no row of its own, but it is a later use of an earlier row's result. */
static uint64_t last_built_ms(struct db *db, const struct miss *row,
                              const struct miss_inputs *inputs, uint64_t until_ms)
{
    uint64_t built_ms = row->time_ms;
    for (size_t i = 0; i < inputs->keys.count; i++) {
        const uint64_t used_ms = entries_last_use_ms(db, inputs->keys.items[i]);
        if (used_ms <= until_ms)
            built_ms = MAX_OF(built_ms, used_ms);
    }
    return built_ms;
}

static void keep_better(struct choice *best, struct choice choice)
{
    if (choice.likeness > best->likeness ||
        (choice.likeness == best->likeness && choice.built_ms > best->built_ms))
        *best = choice;
}

struct last_builds last_builds_find(struct db *db, struct arena *arena, const struct miss *miss,
                                    const struct miss_inputs *inputs)
{
    const struct variant wanted = variant_of(arena, inputs);
    const struct misses rows = history_misses_before(db, arena, miss, MAX_CANDIDATES);
    struct choice here = {0};
    struct choice anywhere = {0};
    for (size_t i = 0; i < rows.count; i++) {
        struct miss_inputs *earlier = ARENA_NEW(arena, struct miss_inputs, 1);
        if (!miss_inputs_decode(arena, rows.items[i].inputs, earlier))
            continue;
        const struct variant variant = variant_of(arena, earlier);
        struct choice choice = {earlier, likeness_of(&wanted, &variant), 0};
        if (choice.likeness == UNLIKE)
            continue;
        choice.built_ms = last_built_ms(db, &rows.items[i], earlier, miss->time_ms);
        keep_better(&anywhere, choice);
        if (text_equal(variant.source, wanted.source))
            keep_better(&here, choice);
    }
    return (struct last_builds){here.inputs, anywhere.inputs};
}
