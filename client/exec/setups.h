/* A setup for each compiler or tool that one build or session uses, chosen when first needed. */
#pragma once

#include "client/exec/setup.h"

/* To initialize, zero-fill the struct and set `base`. Each chosen setup borrows its settings. */
struct setups {
    const struct setup *base;
    struct chosen_setup {
        struct setup setup;  /* its compiler is null until setups_get() has chosen it */
        const char *problem; /* why there is no such toolchain; or null */
    } by_dialect[DIALECT_COUNT];
};

/*
 * Forgets every choice, so that the next use chooses afresh. No task may still be using one of the
 * setups.
 */
void setups_close(struct setups *setups);

/*
 * Returns the setup for `compiler`, and chooses it on first use. Even a setup with a problem can be
 * passed to task_init(), so that a task can report the problem.
 */
struct chosen_setup *setups_get(struct setups *setups, const struct compiler *compiler);

/* Returns false if a toolchain has changed since it was chosen, or a missing one has appeared. */
bool setups_are_current(const struct setups *setups);
