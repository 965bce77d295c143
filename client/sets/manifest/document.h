/*
 * Reads the structure of YAML files. Every scalar is kept as the text that was typed. The first
 * mistake is recorded with its line, and every later read returns an empty value, so a caller needs
 * to check `error` only once.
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

/* A line in a manifest file, for error messages. Relative paths on that line start at `folder`. */
struct place {
    const char *path;
    const char *folder;
    size_t line;
};

/* A value in a document. An alias shares the node that it names. */
struct node {
    enum node_kind kind;
    bool is_null;
    bool is_merge_key;
    struct place place;
    uint64_t expanded_size; /* the size in memory, with every alias written out */
    struct slice text;
    struct nodes children; /* for a map, each key followed by its value */
};

/* The state shared by all YAML files of one manifest. Set `arena`, and fill the rest with zeros. */
struct document {
    struct arena *arena;
    uint64_t text_size; /* the total size of the files */
    /*
     * The bytes counted by document_charge(). They are limited, because aliases can make a small
     * file expand enormously.
     */
    uint64_t expanded_size;
    const char *error; /* "PATH:LINE: CAUSE" */
};

struct member {
    const char *name;
    const struct node *key;
    const struct node *value;
};

struct members {
    VEC_FIELDS(struct member);
};

/* Returns "PATH:LINE: CAUSE". */
const char *place_describe(const struct place *place, struct arena *arena, const char *cause);

void document_fail(struct document *document, const struct node *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Records an error at `node` if `bytes` exceeds the limit on the document's expanded size. */
void document_check_size(struct document *document, const struct node *node, uint64_t bytes);

/*
 * Adds `bytes`, which the caller is about to allocate for `node`, to the document's expanded size.
 * Returns false if that size is over its limit, or the document already has an error.
 */
bool document_charge(struct document *document, const struct node *node, uint64_t bytes);

/* Returns whether the node is a YAML null, or is missing. */
bool document_is_null(const struct node *node);

/*
 * In the functions below, `what` names the node in a message. A null node counts as an empty map or
 * list.
 */
const char *document_text(struct document *document, const struct node *node, const char *what);
struct nodes document_list(struct document *document, const struct node *node, const char *what);

/*
 * Returns the members of a map. The members that << merges in come first, unless the map has its
 * own member of the same name.
 */
struct members document_map(struct document *document, const struct node *node, const char *what);

/*
 * Works like document_map(), but treats << as an ordinary key if `is_own_value` returns true for
 * the value of that key.
 */
struct members document_map_with_any_key(struct document *document, const struct node *node,
                                         const char *what,
                                         bool (*is_own_value)(const struct node *value));

/* Returns the items of a list. A scalar counts as a list of one item. */
struct nodes document_one_or_more(struct document *document, const struct node *node,
                                  const char *what);

/*
 * Returns the members of a map, and records an error for a key that neither starts with "x-" nor is
 * in `allowed`. `allowed` is null-terminated.
 */
struct members document_record(struct document *document, const struct node *node, const char *what,
                               const char *const *allowed);

/* Returns the value of the member with that name, or null if there is none. */
const struct node *members_find(const struct members *members, const char *name);
