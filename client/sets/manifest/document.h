/*
 * YAML files, read for their structure. Every scalar is the text as typed. The first mistake is
 * kept, with its line, and from then on every read gives nothing: a caller checks once.
 */
#pragma once

#include "proto/base/arena.h"

enum {
    DOCUMENT_MAX_DEPTH = 32,
    DOCUMENT_VALUE_SIZE = 48, /* bytes that one value takes once it is read, without its text */
};

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct nodes {
    VEC_FIELDS(const struct node *);
};

/* Where a mistake is reported, and where a relative path starts. */
struct place {
    const char *path;
    const char *folder;
    size_t line;
};

/* An alias is the very node that it names. */
struct node {
    enum node_kind kind;
    bool is_null;
    bool is_merge_key;
    struct place place;
    uint64_t expanded_size; /* in memory, with every alias in it written out */
    struct slice text;
    struct nodes children; /* of a map: each key, and then its value */
};

/* Set `arena`, and fill the rest with zeros. */
struct document {
    struct arena *arena;
    uint64_t text_size;     /* of the files */
    uint64_t expanded_size; /* aliases can make a small file expand without end */
    const char *error;      /* "PATH:LINE: CAUSE" */
};

struct member {
    const char *name;
    const struct node *key;
    const struct node *value;
};

struct members {
    VEC_FIELDS(struct member);
};

/* "PATH:LINE: CAUSE". */
const char *place_describe(const struct place *place, struct arena *arena, const char *cause);

void document_fail(struct document *document, const struct node *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Fails if `bytes` are more than the document may expand to. */
void document_check_size(struct document *document, const struct node *node, uint64_t bytes);

/* Counts memory that the caller is about to spend on `node`. False past the document's limit. */
bool document_charge(struct document *document, const struct node *node, uint64_t bytes);

/* True also for a node that is missing. */
bool document_is_null(const struct node *node);

/* In these, `what` names the node in a message. A null node is an empty map or list. */
const char *document_text(struct document *document, const struct node *node, const char *what);
struct nodes document_list(struct document *document, const struct node *node, const char *what);

/* The members that << merges in come first, unless the map has a member of the same name. */
struct members document_map(struct document *document, const struct node *node, const char *what);

/* The same, where << may also be a plain key: it is one if `is_own_value` accepts its value. */
struct members document_map_with_any_key(struct document *document, const struct node *node,
                                         const char *what,
                                         bool (*is_own_value)(const struct node *value));

/* A list, or one scalar that stands for a list of itself. */
struct nodes document_one_or_more(struct document *document, const struct node *node,
                                  const char *what);

/* A map that may have only the keys in `allowed`, which ends with null, and x-NAME keys. */
struct members document_record(struct document *document, const struct node *node, const char *what,
                               const char *const *allowed);

/* Null if there is no such member. */
const struct node *members_find(const struct members *members, const char *name);
