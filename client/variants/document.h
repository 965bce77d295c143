/*
 * A YAML file, read for its structure. Every scalar is the text as typed. The first mistake is
 * kept, with its line, and from then on every read gives nothing: a caller checks once.
 */
#pragma once

#include "proto/base/arena.h"

#include <yaml.h>

struct document {
    struct arena *arena;
    const char *path;
    yaml_document_t yaml;
    bool is_loaded;
    size_t reads_left; /* aliases can make a small file expand without end */
    const char *error; /* "PATH:LINE: CAUSE" */
};

struct member {
    const char *name;
    const yaml_node_t *key;
    const yaml_node_t *value;
};

struct members {
    VEC_FIELDS(struct member);
};

struct nodes {
    VEC_FIELDS(const yaml_node_t *);
};

/* Returns the root, or null. */
const yaml_node_t *document_init(struct document *document, struct arena *arena, const char *path,
                                 struct slice text);
void document_close(struct document *document);

void document_fail(struct document *document, const yaml_node_t *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

size_t document_line(const yaml_node_t *node);

/* True also for a node that is missing. */
bool document_is_null(const yaml_node_t *node);

/* In these, `what` names the node in a message. A null node is an empty map or list. */
const char *document_text(struct document *document, const yaml_node_t *node, const char *what);
struct nodes document_list(struct document *document, const yaml_node_t *node, const char *what);
struct members document_map(struct document *document, const yaml_node_t *node, const char *what);

/* A list, or one scalar that stands for a list of itself. */
struct nodes document_one_or_more(struct document *document, const yaml_node_t *node,
                                  const char *what);

/* A map that may have only the keys in `allowed`, which ends with null. */
struct members document_record(struct document *document, const yaml_node_t *node, const char *what,
                               const char *const *allowed);

/* Null if there is no such member. */
const yaml_node_t *members_find(const struct members *members, const char *name);
