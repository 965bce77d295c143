/* The interfaces of a set's modules, as the reflector reports them. Equal ones are kept once. */
#pragma once

#include "client/reports/reflection.h"
#include "proto/base/table.h"

struct reflected {
    json_t *report;
    size_t number; /* among the distinct ones, in the order in which they were first seen */
};

/* A module that waits for the reflector. */
struct pending_interface {
    const char *name;
    json_t *report;
    const struct reflected **destination;
};

/* Set `reflection.setup`, and leave the other members zero. */
struct interfaces {
    struct arena arena;
    struct reflection reflection;
    VEC(struct pending_interface) pending;
    VEC(struct reflected *) distinct;
    struct table by_hash; /* of struct reflected */
    const char *error;    /* about the first module that could not be reflected */
};

/*
 * Reflects `unstripped`, which is shipped as `module`. By the time that interfaces_finish() has
 * succeeded, `*destination` is its interface. `name` is borrowed until then.
 */
void interfaces_add(struct interfaces *interfaces, const char *name, struct slice module,
                    struct slice unstripped, const struct reflected **destination);

/* Returns `error`. */
const char *interfaces_finish(struct interfaces *interfaces);

void interfaces_close(struct interfaces *interfaces);
