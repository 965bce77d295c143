#include "client/build/manifest/document.h"

#include "proto/base/mem.h"
#include "proto/base/suggest.h"
#include "proto/base/table.h"

#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 32,
    MAX_EXPANSION = 64 << 20, /* bytes, beyond those that the file's own size allows */
    EXPANSION_PER_BYTE = 128,
    VALUE_COST = 48, /* bytes that one value takes once it is read, without its text */
};

/* Builds nodes from libyaml's events. Its own loader takes time in the square of the anchors. */
struct tree_builder {
    struct document *document;
    struct table anchors; /* of struct node */
    struct node stream;   /* its children are the documents */
    struct node *open[MAX_DEPTH + 1];
    size_t depth;
};

static void fail_at(struct document *document, size_t line, const char *cause)
{
    if (document->error == NULL)
        document->error = arena_printf(document->arena, "%s:%zu: %s", document->path, line, cause);
}

void document_fail(struct document *document, const struct node *node, const char *format, ...)
{
    if (document->error != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    fail_at(document, document_line(node), arena_vprintf(document->arena, format, arguments));
    va_end(arguments);
}

size_t document_line(const struct node *node)
{
    return node != NULL ? node->line : 1;
}

static void fail_to_parse(struct document *document, const yaml_parser_t *parser, struct slice text)
{
    /* An error in the encoding has an offset, and no line. */
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0;
         parser->error == YAML_READER_ERROR && i < MIN_OF(parser->problem_offset, text.size); i++)
        line += text.data[i] == '\n';
    fail_at(document, line,
            arena_printf(document->arena, "not valid %s: %s%s%s",
                         parser->error == YAML_READER_ERROR ? "UTF-8 text" : "YAML",
                         parser->problem != NULL ? parser->problem : "out of memory",
                         parser->context != NULL ? " " : "",
                         parser->context != NULL ? parser->context : ""));
}

static struct node *add_node(struct tree_builder *builder, enum node_kind kind, size_t line,
                             const yaml_char_t *anchor)
{
    struct document *document = builder->document;
    struct node *node = ARENA_NEW(document->arena, struct node, 1);
    *node = (struct node){.kind = kind, .line = line};
    VEC_PUSH(document->arena, &builder->open[builder->depth]->children, node);
    if (anchor != NULL) {
        if (table_get(&builder->anchors, slice_of((const char *)anchor)) != NULL)
            fail_at(document, line, "not valid YAML: found duplicate anchor");
        table_put(&builder->anchors, slice_of((const char *)anchor), node);
    }
    /* libyaml takes time in the square of the depth. */
    if (kind != NODE_TEXT && builder->depth == MAX_DEPTH)
        fail_at(document, line, "lists and maps nest deeper than the limit of 32");
    else if (kind != NODE_TEXT)
        builder->open[++builder->depth] = node;
    return node;
}

static void add_scalar(struct tree_builder *builder, const yaml_event_t *event, size_t line)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    const struct strings nulls = strings_over(spellings, COUNT_OF(spellings));
    struct node *node = add_node(builder, NODE_TEXT, line, event->data.scalar.anchor);
    node->text =
        arena_copy(builder->document->arena, (struct slice){(const char *)event->data.scalar.value,
                                                            event->data.scalar.length});
    node->expanded_size = node->text.size;
    node->is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                    strings_contain(&nulls, node->text.data);
}

/* Refuses most files that expand too far, before any time is spent on reading them. */
static void measure(struct document *document, struct node *node)
{
    for (size_t i = 0; i < node->children.count && document->error == NULL; i++) {
        node->expanded_size += VALUE_COST + node->children.items[i]->expanded_size;
        if (node->expanded_size > document->bytes_left)
            document_charge(document, node, node->expanded_size);
    }
}

static void add_event(struct tree_builder *builder, const yaml_event_t *event)
{
    struct document *document = builder->document;
    const size_t line = event->start_mark.line + 1;
    if (event->type == YAML_SCALAR_EVENT) {
        add_scalar(builder, event, line);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        add_node(builder, NODE_LIST, line, event->data.sequence_start.anchor);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        add_node(builder, NODE_MAP, line, event->data.mapping_start.anchor);
    } else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
        measure(document, builder->open[builder->depth--]);
    } else if (event->type == YAML_ALIAS_EVENT) {
        const struct node *node =
            table_get(&builder->anchors, slice_of((const char *)event->data.alias.anchor));
        if (node == NULL)
            fail_at(document, line, "not valid YAML: found undefined alias");
        VEC_PUSH(document->arena, &builder->open[builder->depth]->children, node);
    } else if (event->type == YAML_DOCUMENT_START_EVENT && builder->stream.children.count > 0) {
        fail_at(document, line, "a manifest holds only one YAML document");
    }
}

const struct node *document_init(struct document *document, struct arena *arena, const char *path,
                                 struct slice text)
{
    *document =
        (struct document){.arena = arena,
                          .path = path,
                          .bytes_left = MAX_EXPANSION + (uint64_t)text.size * EXPANSION_PER_BYTE};
    struct tree_builder builder = {.document = document, .open = {&builder.stream}};
    yaml_parser_t parser;
    mem_check(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    for (bool has_ended = false; !has_ended && document->error == NULL;) {
        yaml_event_t event;
        if (yaml_parser_parse(&parser, &event))
            add_event(&builder, &event);
        else
            fail_to_parse(document, &parser, text);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    table_close(&builder.anchors);
    const struct nodes *roots = &builder.stream.children;
    return document->error == NULL && roots->count > 0 ? roots->items[0] : NULL;
}

bool document_is_null(const struct node *node)
{
    return node == NULL || node->is_null;
}

bool document_charge(struct document *document, const struct node *node, uint64_t bytes)
{
    if (bytes > document->bytes_left)
        document_fail(document, node,
                      "the manifest expands to more than the limit of 64 MiB, through aliases or "
                      "long names");
    document->bytes_left -= MIN_OF(bytes, document->bytes_left);
    return document->error == NULL;
}

const char *document_text(struct document *document, const struct node *node, const char *what)
{
    if (node == NULL || node->kind != NODE_TEXT) {
        document_fail(document, node, "%s must be text%s", what,
                      node != NULL && node->kind == NODE_MAP ? "; quote it if it starts with {"
                                                             : "");
        return "";
    }
    if (document_charge(document, node, node->text.size) &&
        strcspn(node->text.data, "\r\n") < node->text.size)
        document_fail(document, node, "%s must be one line of text", what);
    return document->error == NULL ? node->text.data : "";
}

static struct nodes children_of(struct document *document, const struct node *node,
                                enum node_kind kind, const char *what)
{
    if (document_is_null(node))
        return (struct nodes){0};
    if (node->kind != kind)
        document_fail(document, node, "%s must be a %s", what, kind == NODE_MAP ? "map" : "list");
    return document_charge(document, node, node->children.count * VALUE_COST) ? node->children
                                                                              : (struct nodes){0};
}

struct nodes document_list(struct document *document, const struct node *node, const char *what)
{
    return children_of(document, node, NODE_LIST, what);
}

struct nodes document_one_or_more(struct document *document, const struct node *node,
                                  const char *what)
{
    if (node == NULL || node->kind != NODE_TEXT)
        return document_list(document, node, what);
    struct nodes nodes = {0};
    VEC_PUSH(document->arena, &nodes, node);
    return nodes;
}

struct members document_map(struct document *document, const struct node *node, const char *what)
{
    const struct nodes nodes = children_of(document, node, NODE_MAP, what);
    struct members members = {.items = ARENA_NEW(document->arena, struct member, nodes.count / 2),
                              .capacity = nodes.count / 2};
    struct table seen = {0};
    for (size_t i = 0; i < nodes.count && document->error == NULL; i += 2) {
        struct member member = {.key = nodes.items[i], .value = nodes.items[i + 1]};
        member.name = document_text(document, member.key, "a key");
        if (!table_add(&seen, slice_of(member.name)))
            document_fail(document, member.key, "duplicate key '%s' in %s", member.name, what);
        VEC_PUSH(document->arena, &members, member);
    }
    table_close(&seen);
    return members;
}

struct members document_record(struct document *document, const struct node *node, const char *what,
                               const char *const *allowed)
{
    struct strings names = strings_over(allowed, 0);
    while (allowed[names.count] != NULL)
        names.count++;
    const struct members members = document_map(document, node, what);
    for (size_t i = 0; i < members.count && document->error == NULL; i++) {
        const struct member *member = &members.items[i];
        if (!strings_contain(&names, member->name))
            document_fail(document, member->key, "unknown key '%s' in %s%s", member->name, what,
                          suggest_nearest(document->arena, member->name, &names));
    }
    return members;
}

const struct node *members_find(const struct members *members, const char *name)
{
    for (size_t i = 0; i < members->count; i++) {
        if (text_equal(members->items[i].name, name))
            return members->items[i].value;
    }
    return NULL;
}
