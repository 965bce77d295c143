/*
 * Adds the interfaces of modules to their reports: descriptors, push constants, specialization
 * constants, entry points, workgroup sizes, capabilities and extensions. Modules are collected, so
 * that one run of shaderd-reflector serves many of them.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/program/json.h"

/* A batch of modules that wait for the reflector. Set `setup`, and leave the other members zero. */
struct reflection {
    const struct setup *setup;
    struct arena arena;
    struct buf frames;
    VEC(json_t *) reports; /* one for each frame */
};

/*
 * Queues a copy of the module. `report` must stay valid until reflection_finish() has filled it in.
 */
void reflection_add(struct reflection *reflection, struct slice module, json_t *report);

/*
 * Works like reflection_add(), for a module whose stripped form is the one that will be used. The
 * names come from `module`, and the capabilities and extensions from `stripped`, which may need
 * fewer extensions.
 */
void reflection_add_stripped(struct reflection *reflection, struct slice module,
                             struct slice stripped, json_t *report);

/* Adds the interface, or else a "reflection_error", to each report. Then frees the batch. */
void reflection_finish(struct reflection *reflection);

/* Prints the interface that a report holds, for people. */
void reflection_print(const json_t *report);
