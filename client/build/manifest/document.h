/*
 * A YAML file, read for its structure. Every scalar is the text as typed. The first mistake is
 * kept, with its line, and from then on every read gives nothing: a caller checks once.
 */
#pragma once

#include "proto/base/arena.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct nodes {
    VEC_FIELDS(const struct node *);
};

/* An alias is the very node that it names. */
struct node {
    enum node_kind kind;
    bool is_null;
    size_t line;
    uint64_t expanded_size; /* in memory, with every alias in it written out */
    struct slice text;
    struct nodes children; /* of a map: each key, and then its value */
};

struct document {
    struct arena *arena;
    const char *path;
    uint64_t bytes_left; /* aliases can make a small file expand without end */
    const char *error;   /* "PATH:LINE: CAUSE" */
};

struct member {
    const char *name;
    const struct node *key;
    const struct node *value;
};

struct members {
    VEC_FIELDS(struct member);
};

/* Returns the root, or null. All is kept in `arena`. */
const struct node *document_init(struct document *document, struct arena *arena, const char *path,
                                 struct slice text);

void document_fail(struct document *document, const struct node *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Counts memory that the caller is about to spend on `node`. False past the document's limit. */
bool document_charge(struct document *document, const struct node *node, uint64_t bytes);

size_t document_line(const struct node *node);

/* True also for a node that is missing. */
bool document_is_null(const struct node *node);

/* In these, `what` names the node in a message. A null node is an empty map or list. */
const char *document_text(struct document *document, const struct node *node, const char *what);
struct nodes document_list(struct document *document, const struct node *node, const char *what);
struct members document_map(struct document *document, const struct node *node, const char *what);

/* A list, or one scalar that stands for a list of itself. */
struct nodes document_one_or_more(struct document *document, const struct node *node,
                                  const char *what);

/* A map that may have only the keys in `allowed`, which ends with null. */
struct members document_record(struct document *document, const struct node *node, const char *what,
                               const char *const *allowed);

/* Null if there is no such member. */
const struct node *members_find(const struct members *members, const char *name);
