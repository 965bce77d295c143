/*
 * Finds out whether a module is valid SPIR-V, for a request that asks. The verdict comes from the
 * store, or else from a job that runs the validator, and is then stored.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* Embed it in a struct of your own, zero-filled. Stop it with job_cancel(). */
struct validation {
    struct job job;
    const struct keyed_request *keyed;
    struct hash key;
    void (*on_verdict)(struct validation *validation, const struct result *verdict);
};

/*
 * Borrows the request, the arena and the result's bytes until the verdict, which may come within
 * this call and lasts for the callback.
 */
void validation_start(struct validation *validation, const struct keyed_request *keyed,
                      struct arena *arena, const struct result *result,
                      void (*on_verdict)(struct validation *validation,
                                         const struct result *verdict));
