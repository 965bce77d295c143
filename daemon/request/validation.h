/*
 * Finds out whether a module is valid SPIR-V, for a request that asks for validation. The verdict
 * comes from the store, or else from a job that runs the validator. A verdict of success is then
 * stored.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/*
 * The validation of one module. Embed this struct, zero-filled, in a struct of your own. To stop a
 * validation, call job_cancel() on its job.
 */
struct validation {
    struct job job;
    const struct keyed_request *keyed;
    struct hash key;
    void (*on_verdict)(struct validation *validation, const struct result *verdict);
};

/*
 * Starts to validate the result's module. The request, the arena and the result's bytes are
 * borrowed until `on_verdict` is called, which may happen within this call. The verdict is valid
 * only during the callback.
 */
void validation_start(struct validation *validation, const struct keyed_request *keyed,
                      struct arena *arena, const struct result *result,
                      void (*on_verdict)(struct validation *validation,
                                         const struct result *verdict));
