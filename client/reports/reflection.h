/*
 * Adds the interfaces of modules to their reports: descriptors, push constants, specialization
 * constants, entry points, workgroup sizes, capabilities and extensions. Modules are collected, so
 * that one run of shaderd-reflector serves many of them.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/program/json.h"

/* Set `setup`, and leave the other members zero. */
struct reflection {
    const struct setup *setup;
    struct arena arena;
    struct buf frames;
    VEC(json_t *) reports; /* one for each frame */
};

/* Copies the module, and borrows `report` until the reflection is finished. */
void reflection_add(struct reflection *reflection, struct slice module, json_t *report);

/*
 * As reflection_add(), for a module that is shipped as `stripped`. The names come from `module`,
 * and the extensions from `stripped`, which may need fewer.
 */
void reflection_add_stripped(struct reflection *reflection, struct slice module,
                             struct slice stripped, json_t *report);

/* Gives each report its interface, or else a `reflection_error`. Nothing is left to free. */
void reflection_finish(struct reflection *reflection);

/* Prints the interface that a report holds, for people. */
void reflection_print(const json_t *report);
