#include "daemon/reports/last_build.h"

#include "proto/base/path.h"

#include <string.h>

enum { MAX_CANDIDATES = 5000 };

/* The properties that tell one variant from another. */
struct variant {
    uint64_t options;      /* a digest of the flags and defines, in any order */
    uint64_t include_dirs; /* a digest of the include folders' absolute paths */
    const char *source;    /* the source's absolute path */
    const char *text;      /* a digest of the source's bytes */
    const char *name;      /* the source's path, relative to the working folder */
    /*
     * The source's and the output's paths, relative to their closest common folder and joined by a
     * newline. Null if the output is not a file.
     */
    const char *place;
};

/* A higher value is better evidence that two requests are for the same variant. */
enum likeness { UNLIKE, SAME_OUTPUT, SAME_OPTIONS, SAME_OPTIONS_AND_OUTPUT };

/* The parts of a recorded miss that are needed to decide whether it is the last build. */
struct candidate {
    int64_t id;
    uint64_t time_ms;
    struct variant variant;
    VEC(struct slice) keys;
};

struct family {
    VEC_FIELDS(struct candidate); /* the latest first */
};

struct choice {
    const struct candidate *candidate;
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
    /*
     * Within one checkout, two variants may differ only in -I. Between checkouts, any path may
     * differ.
     */
    if (text_equal(a->source, b->source))
        return a->include_dirs == b->include_dirs ? SAME_OPTIONS : UNLIKE;
    return text_equal(a->name, b->name) || text_equal(a->text, b->text) ? SAME_OPTIONS : UNLIKE;
}

static void add_candidate(struct arena *arena, struct family *family, const struct miss *row)
{
    struct arena scratch = {0};
    struct miss_inputs inputs;
    if (miss_inputs_decode(&scratch, row->inputs, &inputs)) {
        struct candidate candidate = {row->id, row->time_ms, variant_of(&scratch, &inputs), {0}};
        struct variant *variant = &candidate.variant;
        variant->source = arena_text(arena, variant->source);
        variant->text = arena_text(arena, variant->text);
        variant->name = arena_text(arena, variant->name);
        variant->place = variant->place != NULL ? arena_text(arena, variant->place) : NULL;
        for (size_t i = 0; i < inputs.keys.count; i++)
            VEC_PUSH(arena, &candidate.keys, arena_copy(arena, inputs.keys.items[i]));
        VEC_PUSH(arena, family, candidate);
    }
    arena_close(&scratch);
}

static const struct family *family_of(struct last_build_finder *finder, const struct miss *miss)
{
    struct family *family = table_get(&finder->families, SLICE_OVER(miss->name));
    if (family != NULL)
        return family;
    family = ARENA_NEW(&finder->arena, struct family, 1);
    struct arena scratch = {0};
    const struct misses rows = history_misses_before(finder->db, &scratch, miss, MAX_CANDIDATES);
    for (size_t i = 0; i < rows.count; i++)
        add_candidate(&finder->arena, family, &rows.items[i]);
    arena_close(&scratch);
    table_put(&finder->families, SLICE_OVER(miss->name), family);
    return family;
}

/*
 * Returns when the candidate was last compiled or hit, up to `until_ms`. The history has no rows
 * for hits, but the store records when each result was last used.
 */
static uint64_t last_built_ms(struct db *db, const struct candidate *candidate, uint64_t until_ms)
{
    uint64_t built_ms = candidate->time_ms;
    for (size_t i = 0; i < candidate->keys.count; i++) {
        const uint64_t used_ms = entries_last_use_ms(db, candidate->keys.items[i]);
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

static const struct miss_inputs *read_inputs(struct db *db, struct arena *arena,
                                             const struct candidate *candidate)
{
    if (candidate == NULL)
        return NULL;
    const struct misses rows = history_misses(db, arena, candidate->id + 1, 1);
    struct miss_inputs *inputs = ARENA_NEW(arena, struct miss_inputs, 1);
    return rows.count > 0 && miss_inputs_decode(arena, rows.items[0].inputs, inputs) ? inputs
                                                                                     : NULL;
}

struct last_builds last_builds_find(struct last_build_finder *finder, struct arena *arena,
                                    const struct miss *miss, const struct miss_inputs *inputs)
{
    const struct variant wanted = variant_of(arena, inputs);
    const struct family *family = family_of(finder, miss);
    struct choice here = {0};
    struct choice anywhere = {0};
    for (size_t i = 0; i < family->count; i++) {
        const struct candidate *candidate = &family->items[i];
        struct choice choice = {candidate, likeness_of(&wanted, &candidate->variant), 0};
        if (candidate->id >= miss->id || choice.likeness == UNLIKE)
            continue;
        choice.built_ms = last_built_ms(finder->db, candidate, miss->time_ms);
        keep_better(&anywhere, choice);
        if (text_equal(candidate->variant.source, wanted.source))
            keep_better(&here, choice);
    }
    return (struct last_builds){read_inputs(finder->db, arena, here.candidate),
                                read_inputs(finder->db, arena, anywhere.candidate)};
}

void last_build_finder_close(struct last_build_finder *finder)
{
    table_close(&finder->families);
    arena_close(&finder->arena);
}
