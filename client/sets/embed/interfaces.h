/* The interfaces of a set's modules, as the reflector reports them. Equal ones are kept once. */
#pragma once

#include "client/reports/reflection.h"
#include "proto/base/table.h"

struct reflected {
    json_t *report;
    size_t number; /* the index in `distinct` */
};

/* A module that waits for the reflector. */
struct pending_interface {
    const char *name;
    json_t *report;
    const struct reflected **destination;
};

/* Reflects a set's modules and keeps the results. Set `reflection.setup`, and zero the rest. */
struct interfaces {
    struct arena arena;
    struct reflection reflection;
    VEC(struct pending_interface) pending;
    VEC(struct reflected *) distinct;
    struct table by_hash; /* of struct reflected */
    const char *error;    /* the message for the first module that could not be reflected */
};

/*
 * Queues `unstripped` for reflection. `module` is the same module as it is embedded, after any
 * --strip. Once interfaces_finish() has succeeded, `*destination` points to the interface. `name`
 * must stay valid until then.
 */
void interfaces_add(struct interfaces *interfaces, const char *name, struct slice module,
                    struct slice unstripped, const struct reflected **destination);

/* Reflects the pending modules. Returns `interfaces->error`. */
const char *interfaces_finish(struct interfaces *interfaces);

void interfaces_close(struct interfaces *interfaces);
