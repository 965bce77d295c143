#include "daemon/reports/record.h"

#include "daemon/reports/miss_inputs.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

enum { MAX_MESSAGE_SIZE = 4096 };

struct history_row {
    struct store_operation operation;
    struct arena arena;
    union {
        struct failure failure;
        struct miss miss;
    };
};

static void free_row(struct store_operation *operation)
{
    struct history_row *row = CONTAINER_OF(operation, struct history_row, operation);
    arena_close(&row->arena);
    free(row);
}

static struct history_row *new_row(void (*write)(struct store_operation *operation, struct db *db))
{
    struct history_row *row = MEM_NEW(struct history_row);
    row->operation = (struct store_operation){.run = write, .done = free_row};
    return row;
}

static void write_failure(struct store_operation *operation, struct db *db)
{
    history_add_failure(db, &CONTAINER_OF(operation, struct history_row, operation)->failure);
}

static void write_miss(struct store_operation *operation, struct db *db)
{
    history_add_miss(db, &CONTAINER_OF(operation, struct history_row, operation)->miss);
}

static struct slice message_of(struct arena *arena, const struct result *result)
{
    struct buf message = {0};
    buf_append(&message, result->printed);
    buf_append(&message, result->diagnostics);
    message.size = MIN_OF(message.size, (size_t)MAX_MESSAGE_SIZE);
    if (result->cause != NULL)
        buf_puts(&message, result->cause);
    else if (result->outcome == OUTCOME_NO_STAGE)
        buf_puts(&message, "the shader's stage is not known");
    return slice_trim(arena_take(arena, &message));
}

/* Failures with the same `key` are counted in one row. `message` must be in the row's arena. */
static void add_failure(struct store *store, struct history_row *row, const struct request *request,
                        struct hash key, const char *kind, struct slice message)
{
    struct arena *arena = &row->arena;
    row->failure = (struct failure){
        .key = arena_copy(arena, SLICE_OVER(key)),
        .kind = slice_of(kind),
        .source = arena_copy(arena, slice_of(request->source_name)),
        .folder = arena_copy(arena, slice_of(request->working_folder)),
        .command = arena_copy(arena, slice_of(request->command)),
        .message = message,
        .last_ms = clock_wall_ms(),
    };
    store_write(store, &row->operation);
}

void record_failure(const struct keyed_request *keyed, const struct result *result)
{
    const struct request *request = &keyed->request;
    struct history_row *row = new_row(write_failure);
    struct buf key = {0};
    buf_append(&key, SLICE_OVER(keyed->keys.spelled));
    wire_put_number(&key, result->outcome);
    if (request->product == PRODUCT_NONE)
        wire_put_text(&key, request->command);
    add_failure(&keyed->daemon->store, row, request, hash_of(buf_slice(&key)),
                outcome_name(result->outcome), message_of(&row->arena, result));
    buf_close(&key);
}

void record_mismatch(struct store *store, const struct request *request, const char *kind,
                     const char *cause)
{
    struct history_row *row = new_row(write_failure);
    add_failure(store, row, request, hash_of(slice_of(cause)), kind,
                arena_copy(&row->arena, slice_of(cause)));
}

static void record_miss(const struct keyed_request *keyed, bool was_compiled)
{
    struct history_row *row = new_row(write_miss);
    row->miss = (struct miss){
        .time_ms = clock_wall_ms(),
        .name = miss_inputs_family(&keyed->request),
        .inputs = miss_inputs_encode(&row->arena, keyed, was_compiled),
    };
    store_write(&keyed->daemon->store, &row->operation);
}

void record_reply(const struct keyed_request *keyed, const struct reply *reply,
                  bool has_skipped_optimizer)
{
    struct stats *stats = &keyed->daemon->stats;
    const struct result *result = &reply->result;
    if (keyed->request.is_probe)
        return;
    /*
     * After these outcomes the client sends a new request for the same compile, so count only the
     * new request.
     */
    if (result->outcome == OUTCOME_UNSUPPORTED || result->outcome == OUTCOME_NEEDS_INCLUDE)
        return;

    const bool has_failed = result->outcome != OUTCOME_SUCCESS;
    switch (reply->origin) {
    case REPLY_HIT:
    case REPLY_REMOTE_HIT:
        stats_add(stats, STAT_HITS, 1);
        stats_add(stats, STAT_REMOTE_HITS, reply->origin == REPLY_REMOTE_HIT);
        stats_add(stats, STAT_FAILURE_HITS, has_failed);
        break;
    case REPLY_JOINED:
        stats_add(stats, STAT_JOINED, 1);
        break;
    case REPLY_COMPILED:
        stats_add(stats, STAT_MISSES, 1);
        stats_add(stats, STAT_OPTIMIZER_SKIPS, has_skipped_optimizer);
        stats_add(stats, STAT_COMPILE_US, result->compile_us);
        break;
    case REPLY_UNCACHED:
        stats_add_passthrough(stats, result->uncached);
        stats_add(stats, STAT_COMPILE_US, result->compile_us);
        break;
    }
    stats_add(stats, STAT_DEDUPLICATED, reply->is_deduplicated);
    /*
     * Record the inputs for `explain`. An exact hit needs no row in the history, because the miss
     * that produced its result has one, and the store records when each result was last used.
     */
    if ((reply->origin != REPLY_HIT && reply->origin != REPLY_UNCACHED) || reply->is_deduplicated)
        record_miss(keyed, reply->origin == REPLY_COMPILED);
    /* The cost of a shared compile is charged only to the request that started it. */
    const uint64_t spent_us = reply->origin == REPLY_JOINED ? 0 : result->cpu_us;
    stats_add(stats, STAT_SAVED_US, result->plain_us - MIN_OF(spent_us, result->plain_us));
    stats_add(stats, STAT_NOT_VALIDATED, !has_failed && result->cause != NULL);
    stats_add(stats, STAT_FAILURES, has_failed);
    if (has_failed)
        record_failure(keyed, result);
}
