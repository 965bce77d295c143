#include "daemon/self_check.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_STORED_SIZE = (1 << 18) * sizeof(struct stored_result) };

static const struct check_schedule usual_schedules[RESULT_SOURCE_COUNT] = {
    [SOURCE_FORK_SERVER] = {.needs_proof = true, .gap = 16, .last_gap = 200},
    [SOURCE_RESIDENT_WORKER] = {.needs_proof = true, .gap = 16, .last_gap = 200},
    [SOURCE_DEDUPLICATION] = {.gap = 16, .last_gap = 200},
    [SOURCE_QUEUE_HELPER] = {.needs_proof = true, .gap = 8, .last_gap = 32},
};

/* Returns a number between half of `gap` and one and a half times `gap`. */
static uint32_t vary(uint32_t gap)
{
    const uint64_t now = uv_hrtime();
    return gap / 2 + hash_of(SLICE_OVER(now)).bytes[0] * gap / (UINT8_MAX + 1);
}

bool check_schedule_take(struct check_schedule *schedule)
{
    if (schedule->needs_proof || schedule->is_overdue) {
        schedule->is_overdue = false;
        return true;
    }
    if (schedule->countdown == 0) {
        schedule->countdown = vary(schedule->gap) + 1;
        schedule->gap = MIN_OF(2 * schedule->gap, schedule->last_gap);
    }
    return --schedule->countdown == 0;
}

void check_schedule_pass(struct check_schedule *schedule)
{
    schedule->needs_proof = schedule->is_overdue = false;
}

void check_schedule_repeat(struct check_schedule *schedule)
{
    schedule->is_overdue = true;
}

void self_checks_init(struct self_checks *checks, struct store *store)
{
    *checks = (struct self_checks){.store = store};
    for (size_t source = 0; source < RESULT_SOURCE_COUNT; source++)
        list_init(&checks->all[source]);
}

static struct stored_result stored_at(const struct self_check *check, size_t offset)
{
    struct stored_result stored;
    memcpy(&stored, check->stored.data + offset, sizeof stored);
    return stored;
}

static void release_remotes(const struct self_check *check, size_t size)
{
    for (size_t offset = 0; offset < size; offset += sizeof(struct stored_result))
        remote_release(stored_at(check, offset).remote);
}

static void forget_results(struct self_check *check)
{
    release_remotes(check, check->stored.size);
    buf_close(&check->stored);
}

void self_checks_close(struct self_checks *checks)
{
    for (size_t source = 0; source < RESULT_SOURCE_COUNT; source++) {
        LIST_EACH (link, &checks->all[source])
            forget_results(CONTAINER_OF(link, struct self_check, link));
        table_close(&checks->by_name[source]);
    }
    arena_close(&checks->arena);
}

struct self_check *self_checks_get(struct self_checks *checks, enum result_source source,
                                   const char *name)
{
    struct self_check *check = table_get(&checks->by_name[source], slice_of(name));
    if (check != NULL)
        return check;
    check = ARENA_NEW(&checks->arena, struct self_check, 1);
    *check = (struct self_check){.schedule = usual_schedules[source], .owner = checks};
    table_put(&checks->by_name[source], slice_of(name), check);
    list_append(&checks->all[source], &check->link);
    return check;
}

void self_check_note(struct self_check *check, struct stored_result stored)
{
    if (check->stored.size >= MAX_STORED_SIZE) {
        release_remotes(check, check->stored.size / 2);
        buf_consume(&check->stored, check->stored.size / 2);
    }
    remote_retain(stored.remote);
    buf_append(&check->stored, SLICE_OVER(stored));
}

/*
 * Turns the source's unchecked results into misses. Each local entry is overwritten with an empty
 * record, which holds no result, and which the next compile replaces.
 */
static void take_back(struct self_check *check)
{
    const struct entry empty = {.record = SLICE(""), .module = SLICE("")};
    for (size_t offset = 0; offset < check->stored.size; offset += sizeof(struct stored_result)) {
        const struct stored_result stored = stored_at(check, offset);
        store_put(check->owner->store, SLICE_OVER(stored.key), &empty);
        if (stored.remote != NULL)
            uploader_erase(&stored.remote->uploader, &stored.remote_key);
        check->taken_back_count++;
    }
    forget_results(check);
}

void self_check_fail(struct self_check *check, const char *reason)
{
    struct self_checks *checks = check->owner;
    const uint64_t count = check->stored.size / sizeof(struct stored_result);
    if (count == 0) {
        self_check_retire(check, reason);
        return;
    }
    take_back(check);
    LIST_EACH (link, &checks->all[SOURCE_DEDUPLICATION])
        take_back(CONTAINER_OF(link, struct self_check, link));
    check->failure = arena_printf(&checks->arena,
                                  "%s; %" PRIu64 " earlier result%s left the cache, but not the "
                                  "builds' outputs: build those again from clean",
                                  reason, count, text_plural(count));
}

void self_check_retire(struct self_check *check, const char *reason)
{
    if (check->failure == NULL)
        check->failure = arena_text(&check->owner->arena, reason);
}
