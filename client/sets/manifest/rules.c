/* Reads 'exclude' and 'when', which both pick variants by their choices and their sources. */
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/template.h"

struct pattern_reader {
    struct loader *loader;
    const struct shader *shader;
    const char *what;
    struct table choices; /* of struct choice, by struct choice_key */
};

struct choice_key {
    struct hash label;
    const struct axis *axis;
};

static void index_choices(struct pattern_reader *reader)
{
    for (size_t i = 0; i < reader->shader->axes.count; i++) {
        const struct axis *axis = &reader->shader->axes.items[i];
        for (size_t j = axis->choices.count; j > 0; j--) {
            struct choice *choice = &axis->choices.items[j - 1];
            const struct choice_key key = {hash_of(slice_of(choice->label)), axis};
            table_put(&reader->choices, SLICE_OVER(key), choice);
        }
    }
}

static void note_match(struct loader *loader, const struct node *node, bool is_matched,
                       const char *complaint)
{
    const uintptr_t address = (uintptr_t)node;
    if (is_matched)
        table_add(&loader->matched, SLICE_OVER(address));
    else if (document_charge(&loader->document, node, 2 * sizeof(struct missed_match)))
        VEC_PUSH(loader->arena, &loader->missed, (struct missed_match){node, complaint});
}

static struct condition read_condition(struct pattern_reader *reader, const struct member *member)
{
    struct document *document = &reader->loader->document;
    const struct axis *axis = shader_find_axis(reader->shader, slice_of(member->name));
    if (axis == NULL) {
        document_fail(document, member->key, "%s has %s", reader->what,
                      shader_describe_unknown_axis(reader->shader, document->arena, member->name));
        return (struct condition){0};
    }
    const struct nodes values = document_one_or_more(document, member->value, "an axis's value");
    struct condition condition = {.axis = (size_t)(axis - reader->shader->axes.items)};
    for (size_t i = 0; i < values.count; i++) {
        const char *label = shader_read_label(document, values.items[i]);
        const struct choice_key key = {hash_of(slice_of(label)), axis};
        const struct choice *choice = table_get(&reader->choices, SLICE_OVER(key));
        if (axis->is_entry_points)
            note_match(reader->loader, values.items[i], choice != NULL,
                       "is no entry point of the sources");
        else if (choice == NULL)
            document_fail(document, values.items[i],
                          "%s has '%s', which is no value of the axis '%s'", reader->what, label,
                          axis->name);
        if (choice != NULL)
            VEC_PUSH(document->arena, &condition.choices, (size_t)(choice - axis->choices.items));
    }
    return condition;
}

static struct source_filter read_sources(struct pattern_reader *reader, const struct member *member)
{
    struct loader *loader = reader->loader;
    const struct nodes entries = document_one_or_more(&loader->document, member->value, "'source'");
    struct source_filter filter = {0};
    if (entries.count == 0)
        document_fail(&loader->document, member->key, "%s names no source", reader->what);
    for (size_t i = 0; i < entries.count && loader->document.error == NULL; i++)
        VEC_PUSH(loader->arena, &filter, source_test_read(loader, entries.items[i]));
    return filter;
}

/* The key 'source' stands for the source's path, unless the shader has an axis of that name. */
static void read_member(struct pattern_reader *reader, const struct member *member,
                        struct pattern *pattern)
{
    struct document *document = &reader->loader->document;
    const struct shader *shader = reader->shader;
    if (text_equal(member->name, "source") &&
        (shader == NULL || shader_find_axis(shader, SLICE("source")) == NULL)) {
        pattern->sources = read_sources(reader, member);
    } else if (shader == NULL) {
        document_fail(document, member->key,
                      "'match' has the axis '%s', so its rule belongs in a shader", member->name);
    } else {
        const struct condition condition = read_condition(reader, member);
        VEC_PUSH(document->arena, pattern, condition);
    }
}

static struct pattern read_pattern(struct pattern_reader *reader, const struct node *node)
{
    struct document *document = &reader->loader->document;
    const struct members members = document_map(document, node, reader->what);
    struct pattern pattern = {0};
    document_charge(document, node, (members.count + 2) * 2 * sizeof(struct condition));
    if (members.count == 0)
        document_fail(document, node, "%s names no axis", reader->what);
    if (reader->shader != NULL && reader->choices.count == 0)
        index_choices(reader);
    for (size_t i = 0; i < members.count && document->error == NULL; i++)
        read_member(reader, &members.items[i], &pattern);
    return pattern;
}

void exclusions_read(struct loader *loader, const struct node *node, struct shader *shader)
{
    struct pattern_reader reader = {loader, shader, "the exclusion", {0}};
    const struct nodes entries = document_list(&loader->document, node, "'exclude'");
    for (size_t i = 0; i < entries.count && loader->document.error == NULL; i++)
        VEC_PUSH(loader->arena, &shader->exclusions,
                 (struct rule){.pattern = read_pattern(&reader, entries.items[i])});
    table_close(&reader.choices);
}

static struct rule read_rule(struct pattern_reader *reader, const struct node *entry)
{
    static const char *const keys[] = {"match", "features", "requires", ATTRIBUTE_KEYS, NULL};
    struct document *document = &reader->loader->document;
    const struct members members = document_record(document, entry, "a rule of 'when'", keys);
    const struct node *match = members_find(&members, "match");
    struct rule rule = {0};
    document_charge(document, entry, 2 * sizeof rule);
    if (match != NULL)
        rule.pattern = read_pattern(reader, match);
    rule.features = attributes_read_feature_tests(reader->loader,
                                                  members_find(&members, "features"), "'features'");
    if (match == NULL && rule.features.count == 0)
        document_fail(document, entry, "the rule has neither 'match' nor 'features'");
    rule.attributes = attributes_read(reader->loader, &members);
    rule.attributes.size += rule.features.count * sizeof(struct feature_test) +
                            rule.pattern.sources.count * sizeof(struct source_test);
    return rule;
}

void rules_read(struct loader *loader, const struct node *node, const struct shader *shader,
                struct rules *rules)
{
    struct pattern_reader reader = {loader, shader, "'match'", {0}};
    const struct nodes entries = document_list(&loader->document, node, "'when'");
    for (size_t i = 0; i < entries.count && loader->document.error == NULL; i++)
        VEC_PUSH(loader->arena, rules, read_rule(&reader, entries.items[i]));
    table_close(&reader.choices);
}

/* A file whose path has {AXIS} counts as a match, because its real paths are not known yet. */
static bool matches_a_file(struct loader *loader, const struct source_test *test,
                           const struct shader *shader)
{
    size_t i = 0;
    while (i < shader->files.count && !shader->files.items[i].has_axes &&
           !source_glob_matches(&test->glob, shader->files.items[i].full_path))
        i++;
    document_charge(&loader->document, test->node, i + 1);
    return i < shader->files.count;
}

static void try_sources(struct loader *loader, const struct rules *rules,
                        const struct shader *shaders, size_t shader_count)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct source_filter *filter = &rules->items[i].pattern.sources;
        for (size_t j = 0; j < filter->count; j++) {
            const struct source_test *test = &filter->items[j];
            bool is_matched = test->is_exception;
            for (size_t k = 0; k < shader_count && !is_matched && loader->document.error == NULL;
                 k++)
                is_matched = matches_a_file(loader, test, &shaders[k]);
            note_match(loader, test->node, is_matched,
                       "matches none of the sources; its path starts at this file's folder, and "
                       "only ** passes a slash");
        }
    }
}

/* Several shaders may share a rule, and then a match in any one of them is enough. */
void rules_check_matches(struct loader *loader)
{
    const struct manifest *manifest = loader->manifest;
    try_sources(loader, &manifest->shared, manifest->shaders.items, manifest->shaders.count);
    for (size_t i = 0; i < manifest->shaders.count; i++) {
        const struct shader *shader = &manifest->shaders.items[i];
        try_sources(loader, &shader->exclusions, shader, 1);
        try_sources(loader, &shader->rules, shader, 1);
    }
    for (size_t i = 0; i < loader->missed.count; i++) {
        const struct missed_match *missed = &loader->missed.items[i];
        const uintptr_t address = (uintptr_t)missed->node;
        if (table_add(&loader->matched, SLICE_OVER(address)))
            document_fail(&loader->document, missed->node, "'%s' %s", missed->node->text.data,
                          missed->complaint);
    }
}
