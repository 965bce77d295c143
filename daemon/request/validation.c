#include "daemon/request/validation.h"

#include "build_config.h"
#include "proto/verdict.h"

static void on_done(struct job *job, const struct result *verdict)
{
    struct validation *validation = CONTAINER_OF(job, struct validation, job);
    if (verdict->outcome == OUTCOME_SUCCESS) {
        struct buf record = {0};
        result_encode_record(&record, verdict);
        store_put(&validation->keyed->daemon->store, SLICE_OVER(validation->key),
                  &(struct entry){.record = buf_slice(&record), .module = SLICE("")});
        buf_close(&record);
    }
    validation->on_verdict(validation, verdict);
}

static const struct job_handlers handlers = {.on_done = on_done};

void validation_start(struct validation *validation, const struct keyed_request *keyed,
                      struct arena *arena, const struct result *result,
                      void (*on_verdict)(struct validation *validation,
                                         const struct result *verdict))
{
    struct services *daemon = keyed->daemon;
    *validation = (struct validation){
        .job = {.handlers = &handlers,
                .executor = &daemon->workers.executor,
                .kind = JOB_VALIDATE,
                .client_id = keyed->client_id,
                .request = &keyed->request,
                .module = result_module(result, arena),
                .target_flags = verdict_target_flags(arena, &keyed->request),
                .goes_first = true,
                .needs_no_slot = keyed->is_nested},
        .keyed = keyed,
        .on_verdict = on_verdict,
    };
    validation->key =
        key_for_verdict(VALIDATOR_ID, &validation->job.target_flags, validation->job.module);

    /*
     * Accept only a stored success. Earlier releases also stored rejections, even of modules that
     * were merely too new for their validator.
     */
    struct entry entry;
    struct result verdict;
    if (!keyed->request.recaches &&
        store_get(&daemon->store, arena, SLICE_OVER(validation->key), &entry) &&
        result_decode_record(arena, entry.record, entry.module, &verdict) &&
        verdict.outcome == OUTCOME_SUCCESS)
        on_verdict(validation, &verdict);
    else
        scheduler_submit(&daemon->scheduler, &validation->job);
}
