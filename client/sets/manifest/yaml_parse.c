#include "client/sets/manifest/yaml_parse.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/table.h"

#include <assert.h>
#include <string.h>
#include <yaml.h>

/*
 * Builds nodes from libyaml's events. libyaml's own loader takes time that is quadratic in the
 * number of anchors.
 */
struct tree_builder {
    struct document *document;
    struct place place;   /* the position of the current event */
    struct table anchors; /* of struct node */
    struct node stream;   /* a root whose children are the file's YAML documents */
    struct node *open[DOCUMENT_MAX_DEPTH + 1];
    size_t depth;
};

static void fail_here(struct tree_builder *builder, const char *cause)
{
    struct document *document = builder->document;
    if (document->error == NULL)
        document->error = place_describe(&builder->place, document->arena, cause);
}

/*
 * Returns a hint if line `number` of `text`, counted from 0, has a mistake that is invisible in an
 * editor. Otherwise returns "".
 */
static const char *hint_at_line(struct slice text, size_t number)
{
    struct slice line = {0};
    for (size_t i = 0; i <= number && slice_split(&text, '\n', &line);)
        i++;
    if (slice_contains(line, SLICE("\xc2\xa0")))
        return "; the line has a no-break space";
    while (slice_starts_with(line, SLICE(" ")))
        line = slice_after(line, 1);
    return slice_starts_with(line, SLICE("\t")) ? "; indent with spaces, and not with tabs" : "";
}

static void fail_to_parse(struct tree_builder *builder, const yaml_parser_t *parser,
                          struct slice text)
{
    /*
     * For an encoding error, libyaml gives a byte offset and no line, so count the lines up to it.
     */
    builder->place.line = parser->problem_mark.line + 1;
    for (size_t i = 0;
         parser->error == YAML_READER_ERROR && i < MIN_OF(parser->problem_offset, text.size); i++)
        builder->place.line += text.data[i] == '\n';
    const bool is_in_tag = parser->context != NULL && strstr(parser->context, " a tag") != NULL;
    /* libyaml notices a missing colon only on the next line, so report the line of the key. */
    if (parser->context != NULL && strstr(parser->context, "simple key") != NULL)
        builder->place.line = parser->context_mark.line + 1;
    const char *hint =
        is_in_tag ? "; quote text that starts with !" : hint_at_line(text, builder->place.line - 1);
    fail_here(builder, arena_printf(builder->document->arena, "not valid %s: %s%s%s%s",
                                    parser->error == YAML_READER_ERROR ? "UTF-8 text" : "YAML",
                                    parser->problem != NULL ? parser->problem : "out of memory",
                                    parser->context != NULL ? " " : "",
                                    parser->context != NULL ? parser->context : "", hint));
}

static void add_child(struct tree_builder *builder, const struct node *node)
{
    struct node *parent = builder->open[builder->depth];
    assert(parent != NULL); /* libyaml's start and end events are balanced */
    VEC_PUSH(builder->document->arena, &parent->children, node);
}

static struct node *add_node(struct tree_builder *builder, enum node_kind kind,
                             const yaml_char_t *anchor)
{
    struct document *document = builder->document;
    struct node *node = ARENA_NEW(document->arena, struct node, 1);
    *node = (struct node){.kind = kind, .place = builder->place};
    add_child(builder, node);
    if (anchor != NULL) {
        if (table_get(&builder->anchors, slice_of((const char *)anchor)) != NULL)
            fail_here(builder, "not valid YAML: found duplicate anchor");
        table_put(&builder->anchors, slice_of((const char *)anchor), node);
    }
    /* The depth is limited because libyaml takes time that is quadratic in the depth. */
    if (kind != NODE_TEXT && builder->depth == DOCUMENT_MAX_DEPTH)
        fail_here(builder, "lists and maps nest deeper than the limit of 32");
    else if (kind != NODE_TEXT)
        builder->open[++builder->depth] = node;
    return node;
}

/*
 * Returns whether `tag` is one of YAML's standard scalar tags. Any other is probably meant as text:
 * YAML reads the start of !FOO or !defined (A) as a tag, and drops it from the value.
 */
static bool is_tag_meant(const char *tag)
{
    static const char *const types[] = {"str", "int", "float", "bool", "null", "merge"};
    const struct strings known = strings_over(types, COUNT_OF(types));
    const char *type = text_after(tag, "tag:yaml.org,2002:");
    return type != NULL && strings_contain(&known, type);
}

static void add_scalar(struct tree_builder *builder, const yaml_event_t *event)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    const struct strings nulls = strings_over(spellings, COUNT_OF(spellings));
    struct node *node = add_node(builder, NODE_TEXT, event->data.scalar.anchor);
    node->text =
        arena_copy(builder->document->arena, (struct slice){(const char *)event->data.scalar.value,
                                                            event->data.scalar.length});
    node->expanded_size = node->text.size;
    const bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->is_null = is_plain && strings_contain(&nulls, node->text.data);
    node->is_merge_key = is_plain && text_equal(node->text.data, "<<");
    const char *tag = (const char *)event->data.scalar.tag;
    if (is_plain && tag != NULL && !is_tag_meant(tag))
        fail_here(builder, "YAML reads this text as a tag; quote it if it starts with !");
}

/*
 * Computes the node's size with aliases expanded. This rejects most oversized manifests during
 * parsing, before any time is spent on expanding them.
 */
static void measure(struct document *document, struct node *node)
{
    for (size_t i = 0; i < node->children.count && document->error == NULL; i++) {
        node->expanded_size += DOCUMENT_VALUE_SIZE + node->children.items[i]->expanded_size;
        document_check_size(document, node, node->expanded_size);
    }
}

static void add_event(struct tree_builder *builder, const yaml_event_t *event)
{
    struct document *document = builder->document;
    builder->place.line = event->start_mark.line + 1;
    if (event->type == YAML_SCALAR_EVENT) {
        add_scalar(builder, event);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        add_node(builder, NODE_LIST, event->data.sequence_start.anchor);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        add_node(builder, NODE_MAP, event->data.mapping_start.anchor);
    } else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
        assert(builder->depth > 0); /* libyaml's start and end events are balanced */
        measure(document, builder->open[builder->depth--]);
    } else if (event->type == YAML_ALIAS_EVENT) {
        const struct node *node =
            table_get(&builder->anchors, slice_of((const char *)event->data.alias.anchor));
        if (node == NULL)
            fail_here(builder, "not valid YAML: found undefined alias");
        add_child(builder, node);
    } else if (event->type == YAML_DOCUMENT_START_EVENT && builder->stream.children.count > 0) {
        fail_here(builder, "a manifest holds only one YAML document");
    }
}

const struct node *yaml_parse_file(struct document *document, const char *path, struct slice text)
{
    document->text_size += text.size;
    struct tree_builder builder = {
        .document = document,
        .place = {path, path_folder(document->arena, path), 1},
        .open = {&builder.stream},
    };
    yaml_parser_t parser;
    mem_check(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    for (bool has_ended = false; !has_ended && document->error == NULL;) {
        yaml_event_t event;
        if (yaml_parser_parse(&parser, &event))
            add_event(&builder, &event);
        else
            fail_to_parse(&builder, &parser, text);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    table_close(&builder.anchors);
    if (document->error == NULL && builder.stream.children.count > 0)
        return builder.stream.children.items[0];
    struct node *empty = ARENA_NEW(document->arena, struct node, 1);
    *empty = (struct node){.is_null = true, .place = {path, "", 1}, .text = SLICE("")};
    return empty;
}
