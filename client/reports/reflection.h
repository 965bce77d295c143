/*
 * Adds the interfaces of modules to their reports: descriptors, push constants, specialization
 * constants and the workgroup size. Modules are gathered, so that one process serves many.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/program/json.h"

/* Set `setup`, and leave the rest zero. */
struct reflection {
    const struct setup *setup;
    struct arena arena;
    struct buf frames;
    VEC(json_t *) reports; /* one for each frame */
};

/* Copies the module, and borrows `report` until the reflection is finished. */
void reflection_add(struct reflection *reflection, struct slice module, json_t *report);

/* Afterwards each report has its interface, or else a `reflection_error`. Nothing is left to free.
 */
void reflection_finish(struct reflection *reflection);

/* Prints those fields of a report, for people. */
void reflection_print(const json_t *report);
