/*
 * A choice is a label with a set of compiler arguments: a whole variant, or one choice of an axis.
 */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"

/* One define, or flags that must stay together and in their order. */
struct argument {
    const char *define; /* the macro's name; null for flags */
    const char *value;
    struct strings flags;
    size_t number; /* arguments are numbered in the order of first appearance */
    uint64_t hash;
};

/* A set of arguments, sorted by number. Equal arguments share one object. */
struct argument_set {
    VEC_FIELDS(const struct argument *);
};

struct import_choice {
    const char *label;
    struct argument_set arguments;
};

struct import_choices {
    VEC_FIELDS(struct import_choice);
};

/*
 * Adds `argument`, which must not be in the set yet. `known` interns the arguments of all sets, so
 * that equal arguments share one object.
 */
void argument_set_add(struct argument_set *set, struct arena *arena, struct table *known,
                      struct argument argument);

/*
 * Returns the sum of the arguments' hashes. So hash(A) - hash(B) equals hash(C) - hash(D) if A
 * differs from B by the same arguments as C differs from D.
 */
uint64_t argument_set_hash(const struct argument_set *set);

/* These functions append bytes that are equal exactly when the sets, or the choices, are equal. */
void argument_set_put_key(struct buf *key, const struct argument_set *set);
void import_choices_put_key(struct buf *key, const struct import_choices *choices);

struct argument_set argument_set_union(struct arena *arena, const struct argument_set *a,
                                       const struct argument_set *b);
struct argument_set argument_set_without(struct arena *arena, const struct argument_set *a,
                                         const struct argument_set *b);

/*
 * Removes the arguments that all the choices share from each choice, and returns those arguments.
 */
struct argument_set import_choices_hoist(struct import_choices *choices, struct arena *arena);
