#include "client/sets/manifest/document.h"

#include "proto/base/mem.h"
#include "proto/base/suggest.h"
#include "proto/base/table.h"

#include <assert.h>
#include <string.h>

enum {
    /*
     * The limit on a document's expanded size is this many bytes, plus EXPANSION_PER_BYTE for each
     * byte of its files.
     */
    MAX_EXPANSION = 64 << 20,
    EXPANSION_PER_BYTE = 128,
};

const char *place_describe(const struct place *place, struct arena *arena, const char *cause)
{
    return arena_printf(arena, "%s:%zu: %s", place->path, place->line, cause);
}

void document_fail(struct document *document, const struct node *node, const char *format, ...)
{
    if (document->error != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    document->error = place_describe(&node->place, document->arena,
                                     arena_vprintf(document->arena, format, arguments));
    va_end(arguments);
}

bool document_is_null(const struct node *node)
{
    return node == NULL || node->is_null;
}

void document_check_size(struct document *document, const struct node *node, uint64_t bytes)
{
    if (bytes > MAX_EXPANSION + document->text_size * EXPANSION_PER_BYTE)
        document_fail(document, node,
                      "the manifest expands to more than the limit of 64 MiB, through aliases or "
                      "long names");
}

bool document_charge(struct document *document, const struct node *node, uint64_t bytes)
{
    document->expanded_size += bytes;
    document_check_size(document, node, document->expanded_size);
    return document->error == NULL;
}

const char *document_text(struct document *document, const struct node *node, const char *what)
{
    if (node->kind != NODE_TEXT) {
        document_fail(document, node, "%s must be text%s", what,
                      node->kind == NODE_MAP ? "; quote it if it starts with {" : "");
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
    return document_charge(document, node, node->children.count * DOCUMENT_VALUE_SIZE)
               ? node->children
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

struct map_reader {
    struct document *document;
    const char *what;
    bool (*is_own_value)(const struct node *value); /* may be null */
    struct members members;
    struct table indexes; /* of size_t: where each name is in `members` */
};

static bool is_merge(const struct map_reader *reader, const struct node *const *pair)
{
    return pair[0]->is_merge_key &&
           (reader->is_own_value == NULL || !reader->is_own_value(pair[1]));
}

static void put_member(struct map_reader *reader, struct member member)
{
    size_t *index = table_get(&reader->indexes, slice_of(member.name));
    if (index != NULL) {
        assert(*index < reader->members.count && reader->members.items != NULL);
        reader->members.items[*index] = member;
        return;
    }
    index = ARENA_NEW(reader->document->arena, size_t, 1);
    *index = reader->members.count;
    table_put(&reader->indexes, slice_of(member.name), index);
    VEC_PUSH(reader->document->arena, &reader->members, member);
}

static void add_members(struct map_reader *reader, const struct node *map, size_t depth);

/* In a list of maps the first map wins, so the maps are added from last to first. */
/* NOLINTNEXTLINE(misc-no-recursion): at most DOCUMENT_MAX_DEPTH deep */
static void merge(struct map_reader *reader, const struct node *const *pair, size_t depth)
{
    struct document *document = reader->document;
    const struct nodes maps = pair[1]->kind == NODE_LIST
                                  ? document_list(document, pair[1], "what << merges")
                                  : (struct nodes){.items = mem_unconst(pair + 1), .count = 1};
    if (depth == DOCUMENT_MAX_DEPTH)
        document_fail(document, pair[0], "<< merges deeper than the limit of 32");
    for (size_t i = maps.count; i > 0 && document->error == NULL; i--) {
        if (maps.items[i - 1]->kind != NODE_MAP)
            document_fail(document, pair[0], "<< takes a map, or a list of maps");
        add_members(reader, maps.items[i - 1], depth + 1);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DOCUMENT_MAX_DEPTH deep */
static void add_members(struct map_reader *reader, const struct node *map, size_t depth)
{
    struct document *document = reader->document;
    const struct nodes nodes = children_of(document, map, NODE_MAP, reader->what);
    for (size_t i = 0; i < nodes.count; i += 2) {
        if (is_merge(reader, &nodes.items[i]))
            merge(reader, &nodes.items[i], depth);
    }
    struct table seen = {0};
    for (size_t i = 0; i < nodes.count && document->error == NULL; i += 2) {
        const struct member member = {document_text(document, nodes.items[i], "a key"),
                                      nodes.items[i], nodes.items[i + 1]};
        if (!table_add(&seen, slice_of(member.name)))
            document_fail(document, member.key, "duplicate key '%s' in %s", member.name,
                          reader->what);
        if (!is_merge(reader, &nodes.items[i]))
            put_member(reader, member);
    }
    table_close(&seen);
}

struct members document_map_with_any_key(struct document *document, const struct node *node,
                                         const char *what,
                                         bool (*is_own_value)(const struct node *value))
{
    struct map_reader reader = {.document = document, .what = what, .is_own_value = is_own_value};
    add_members(&reader, node, 0);
    table_close(&reader.indexes);
    return reader.members;
}

struct members document_map(struct document *document, const struct node *node, const char *what)
{
    return document_map_with_any_key(document, node, what, NULL);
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
        if (!strings_contain(&names, member->name) && text_after(member->name, "x-") == NULL)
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
