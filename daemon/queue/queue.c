#include "daemon/queue/queue.h"

#include "daemon/reports/record.h"
#include "proto/platform/log.h"

#include <inttypes.h>

enum { MAX_KNOWN_HELPERS = 65536 };

void queue_count(struct queue *queue, enum total total)
{
    static const enum stat_id stats[TOTAL_COUNT] = {
        [TOTAL_SENT] = STAT_QUEUE_SENT,
        [TOTAL_DONE] = STAT_QUEUE_COMPILES,
        [TOTAL_TAKEN_BACK] = STAT_QUEUE_TAKEN_BACK,
        [TOTAL_CHECKED] = STAT_QUEUE_CHECKED,
        [TOTAL_MISMATCHES] = STAT_QUEUE_MISMATCHES,
    };
    queue->sender.totals.values[total]++;
    stats_add(&queue->daemon->stats, stats[total], 1);
}

struct known_helper *queue_known_helper(struct queue *queue, const char *helper)
{
    struct known_helper *known = table_get(&queue->known_by_name, slice_of(helper));
    if (known != NULL || queue->known_helpers.count >= MAX_KNOWN_HELPERS)
        return known;
    known = ARENA_NEW(&queue->arena, struct known_helper, 1);
    known->name = arena_text(&queue->arena, helper);
    list_init(&known->held);
    table_put(&queue->known_by_name, slice_of(helper), known);
    VEC_PUSH(&queue->arena, &queue->known_helpers, known);
    return known;
}

enum trust queue_trust_in(const struct queue *queue, const char *helper)
{
    const struct known_helper *known = table_get(&queue->known_by_name, slice_of(helper));
    return known != NULL ? known->trust : TRUST_UNPROVEN;
}

void queue_distrust(struct queue *queue, struct known_helper *known, const struct job *job)
{
    queue_count(queue, TOTAL_MISMATCHES);
    if (known->trust == TRUST_LOST)
        return;
    known->trust = TRUST_LOST;
    known->revoked_count = known->done_count;
    helper_results_revoke(&known->results, &queue->daemon->store);

    struct arena arena = {0};
    const char *cause = arena_printf(
        &arena, "the helper %s gave another module than this machine, and is no longer believed",
        known->name);
    if (known->revoked_count > 0)
        cause = arena_printf(&arena,
                             "%s; the %" PRIu64 " result%s taken from it earlier left the cache, "
                             "but not the builds' outputs: build those again from clean",
                             cause, known->revoked_count, text_plural(known->revoked_count));
    log_printf("%s: %s", job->request->source_name, cause);
    record_helper_mismatch(&queue->daemon->store, job->request, cause);
    arena_close(&arena);
}
