#include "client/variants/document.h"

#include "proto/base/mem.h"
#include "proto/base/suggest.h"
#include "proto/base/table.h"

#include <string.h>

enum { MAX_DEPTH = 32, MAX_READS = 8000000 };

static void fail_at(struct document *document, size_t line, const char *cause)
{
    if (document->error == NULL)
        document->error = arena_printf(document->arena, "%s:%zu: %s", document->path, line, cause);
}

void document_fail(struct document *document, const yaml_node_t *node, const char *format, ...)
{
    if (document->error != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    fail_at(document, document_line(node), arena_vprintf(document->arena, format, arguments));
    va_end(arguments);
}

size_t document_line(const yaml_node_t *node)
{
    return node != NULL ? node->start_mark.line + 1 : 1;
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

static void init_parser(yaml_parser_t *parser, struct slice text)
{
    mem_check(yaml_parser_initialize(parser) ? parser : NULL);
    yaml_parser_set_input_string(parser, (const unsigned char *)text.data, text.size);
}

/* libyaml takes time in the square of the depth, and its loader stops at the first document. */
static void check_outline(struct document *document, struct slice text)
{
    yaml_parser_t parser;
    init_parser(&parser, text);
    size_t depth = 0;
    size_t document_count = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT;
         type != YAML_STREAM_END_EVENT && document->error == NULL;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail_to_parse(document, &parser, text);
            break;
        }
        type = event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        document_count += type == YAML_DOCUMENT_START_EVENT;
        if (depth > MAX_DEPTH)
            fail_at(document, event.start_mark.line + 1,
                    "lists and maps nest deeper than the limit of 32");
        if (document_count > 1)
            fail_at(document, event.start_mark.line + 1, "a manifest holds only one YAML document");
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}

const yaml_node_t *document_init(struct document *document, struct arena *arena, const char *path,
                                 struct slice text)
{
    *document = (struct document){.arena = arena, .path = path, .reads_left = MAX_READS};
    check_outline(document, text);
    if (document->error != NULL)
        return NULL;
    yaml_parser_t parser;
    init_parser(&parser, text);
    document->is_loaded = yaml_parser_load(&parser, &document->yaml);
    if (!document->is_loaded)
        fail_to_parse(document, &parser, text);
    yaml_parser_delete(&parser);
    return document->is_loaded ? yaml_document_get_root_node(&document->yaml) : NULL;
}

void document_close(struct document *document)
{
    if (document->is_loaded)
        yaml_document_delete(&document->yaml);
}

bool document_is_null(const yaml_node_t *node)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    const struct strings nulls = strings_over(spellings, COUNT_OF(spellings));
    return node == NULL ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            strings_contain(&nulls, (const char *)node->data.scalar.value));
}

static const yaml_node_t *node_at(struct document *document, int index)
{
    const yaml_node_t *node = yaml_document_get_node(&document->yaml, index);
    const size_t cost = 1 + (node->type == YAML_SCALAR_NODE ? node->data.scalar.length / 64 : 0);
    if (cost > document->reads_left)
        document_fail(document, node, "the manifest expands to more than the limit of %d values",
                      MAX_READS);
    document->reads_left -= MIN_OF(cost, document->reads_left);
    return node;
}

const char *document_text(struct document *document, const yaml_node_t *node, const char *what)
{
    if (node == NULL || node->type != YAML_SCALAR_NODE) {
        document_fail(document, node, "%s must be text%s", what,
                      node != NULL && node->type == YAML_MAPPING_NODE
                          ? "; quote it if it starts with {"
                          : "");
        return "";
    }
    const struct slice text = {(const char *)node->data.scalar.value, node->data.scalar.length};
    if (strcspn(text.data, "\r\n") < text.size)
        document_fail(document, node, "%s must be one line of text", what);
    return document->error == NULL ? arena_copy(document->arena, text).data : "";
}

struct nodes document_list(struct document *document, const yaml_node_t *node, const char *what)
{
    struct nodes nodes = {0};
    if (document_is_null(node))
        return nodes;
    if (node->type != YAML_SEQUENCE_NODE) {
        document_fail(document, node, "%s must be a list", what);
        return nodes;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top && document->error == NULL; item++)
        VEC_PUSH(document->arena, &nodes, node_at(document, *item));
    return nodes;
}

struct nodes document_one_or_more(struct document *document, const yaml_node_t *node,
                                  const char *what)
{
    if (node == NULL || node->type != YAML_SCALAR_NODE)
        return document_list(document, node, what);
    struct nodes nodes = {0};
    VEC_PUSH(document->arena, &nodes, node);
    return nodes;
}

struct members document_map(struct document *document, const yaml_node_t *node, const char *what)
{
    struct members members = {0};
    if (document_is_null(node))
        return members;
    if (node->type != YAML_MAPPING_NODE) {
        document_fail(document, node, "%s must be a map", what);
        return members;
    }
    struct table seen = {0};
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && document->error == NULL; pair++) {
        struct member member = {.key = node_at(document, pair->key),
                                .value = node_at(document, pair->value)};
        member.name = document_text(document, member.key, "a key");
        if (!table_add(&seen, slice_of(member.name)))
            document_fail(document, member.key, "duplicate key '%s' in %s", member.name, what);
        VEC_PUSH(document->arena, &members, member);
    }
    table_close(&seen);
    return members;
}

struct members document_record(struct document *document, const yaml_node_t *node, const char *what,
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

const yaml_node_t *members_find(const struct members *members, const char *name)
{
    for (size_t i = 0; i < members->count; i++) {
        if (text_equal(members->items[i].name, name))
            return members->items[i].value;
    }
    return NULL;
}
