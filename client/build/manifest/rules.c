/* Reads 'exclude' and 'when', which both pick variants by their choices. */
#include "client/build/manifest/loader.h"
#include "client/build/manifest/template.h"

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
        if (choice == NULL)
            document_fail(document, values.items[i],
                          "%s has '%s', which is no value of the axis '%s'", reader->what, label,
                          axis->name);
        else
            VEC_PUSH(document->arena, &condition.choices, (size_t)(choice - axis->choices.items));
    }
    return condition;
}

static struct pattern read_pattern(struct pattern_reader *reader, const struct node *node)
{
    struct document *document = &reader->loader->document;
    const struct members members = document_map(document, node, reader->what);
    struct pattern pattern = {0};
    document_charge(document, node, (members.count + 2) * 2 * sizeof(struct condition));
    if (members.count == 0)
        document_fail(document, node, "%s names no axis", reader->what);
    if (reader->choices.count == 0)
        index_choices(reader);
    for (size_t i = 0; i < members.count && document->error == NULL; i++) {
        const struct condition condition = read_condition(reader, &members.items[i]);
        VEC_PUSH(document->arena, &pattern, condition);
    }
    return pattern;
}

void exclusions_read(struct loader *loader, const struct node *node, struct shader *shader)
{
    struct pattern_reader reader = {loader, shader, "the exclusion", {0}};
    const struct nodes entries = document_list(&loader->document, node, "'exclude'");
    for (size_t i = 0; i < entries.count && loader->document.error == NULL; i++)
        VEC_PUSH(loader->arena, &shader->exclusions, read_pattern(&reader, entries.items[i]));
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
    if (match != NULL && reader->shader == NULL)
        document_fail(document, match, "'match' needs axes, so its rule belongs in a shader");
    else if (match != NULL)
        rule.pattern = read_pattern(reader, match);
    rule.features = attributes_read_feature_tests(reader->loader,
                                                  members_find(&members, "features"), "'features'");
    if (match == NULL && rule.features.count == 0)
        document_fail(document, entry, "the rule has neither 'match' nor 'features'");
    rule.attributes = attributes_read(reader->loader, &members);
    rule.attributes.size += rule.features.count * sizeof(struct feature_test);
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
