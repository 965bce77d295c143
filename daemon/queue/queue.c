#include "daemon/queue/queue.h"

#include "daemon/reports/record.h"
#include "proto/platform/log.h"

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
    const struct hash queue_id = hash_of(queue->identity);
    known->self_check =
        self_checks_get(&queue->daemon->self_checks, SOURCE_QUEUE_HELPER,
                        arena_printf(&queue->arena, "%s %s",
                                     hash_hex(&queue->arena, SLICE_OVER(queue_id)), helper));
    list_init(&known->held);
    table_put(&queue->known_by_name, slice_of(helper), known);
    VEC_PUSH(&queue->arena, &queue->known_helpers, known);
    return known;
}

bool queue_believes(const struct queue *queue, const char *helper)
{
    const struct known_helper *known = table_get(&queue->known_by_name, slice_of(helper));
    return known == NULL || known->self_check->failure == NULL;
}

void queue_distrust(struct queue *queue, struct known_helper *known, const struct job *job)
{
    queue_count(queue, TOTAL_MISMATCHES);
    if (known->self_check->failure != NULL)
        return;
    struct arena arena = {0};
    self_check_fail(
        known->self_check,
        arena_printf(
            &arena,
            "the helper %s gave another module than this machine, and is no longer believed",
            known->name));
    log_printf("%s: %s", job->request->source_name, known->self_check->failure);
    record_mismatch(&queue->daemon->store, job->request, "helper mismatch",
                    known->self_check->failure);
    arena_close(&arena);
}
