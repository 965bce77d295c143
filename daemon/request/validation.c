#include "daemon/request/validation.h"

#include "build_config.h"
#include "proto/verdict.h"

static void on_start(struct job *job, struct buf *task)
{
    const struct validation *validation = CONTAINER_OF(job, struct validation, job);
    message_put_validate(task, &validation->target_flags, validation->module);
}

static void on_done(struct job *job, const struct result *verdict)
{
    struct validation *validation = CONTAINER_OF(job, struct validation, job);
    if (result_is_lasting(verdict)) {
        struct buf record = {0};
        result_encode_record(&record, verdict);
        store_put(&validation->keyed->services->store, SLICE_OVER(validation->key),
                  &(struct entry){.record = buf_slice(&record), .module = SLICE("")});
        buf_close(&record);
    }
    validation->on_verdict(validation, verdict);
}

static const struct job_handlers handlers = {on_start, NULL, on_done};

void validation_start(struct validation *validation, const struct keyed_request *keyed,
                      struct arena *arena, const struct result *result,
                      void (*on_verdict)(struct validation *validation,
                                         const struct result *verdict))
{
    struct services *services = keyed->services;
    *validation = (struct validation){
        .job = {.handlers = &handlers,
                .kind = &services->validator,
                .request = &keyed->request,
                .goes_first = true,
                .needs_no_slot = keyed->is_nested},
        .keyed = keyed,
        .target_flags = verdict_target_flags(arena, &keyed->request),
        .module = result_module(result, arena),
        .on_verdict = on_verdict,
    };
    validation->key = key_for_verdict(VALIDATOR_ID, &validation->target_flags, validation->module);

    struct entry entry;
    struct result verdict;
    if (!keyed->request.recaches &&
        store_get(&services->store, arena, SLICE_OVER(validation->key), &entry) &&
        result_decode_record(arena, entry.record, entry.module, &verdict))
        on_verdict(validation, &verdict);
    else
        scheduler_submit(&services->scheduler, &validation->job);
}
