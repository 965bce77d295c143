/* What each release stored must be read, whole, by every later one. */
#include "cache/history.h"
#include "cache/remote/envelope.h"
#include "cache/store.h"
#include "daemon/reports/miss_inputs.h"
#include "proto/platform/file.h"
#include "proto/result.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

struct census {
    size_t outcomes[OUTCOME_NEEDS_INCLUDE + 1];
    size_t optimized; /* entries that hold the optimizer's output */
    size_t envelopes;
    size_t remote_keys;
    size_t misses;
    size_t failures;
};

static void count_entry(struct census *census, struct arena *arena, struct slice key,
                        struct entry entry)
{
    /* The team server's keys are SHA-256, and its records are envelopes. */
    if (key.size == sizeof(struct sha256)) {
        assert_int_equal(envelope_decode(arena, (const void *)key.data, entry.record, &entry),
                         ENVELOPE_VALID);
        census->envelopes++;
        entry.is_listed = true;
    }
    census->remote_keys += entry.remote_keys.size / sizeof(struct sha256);
    struct result result = {0};
    const bool is_optimizer_output = !entry.is_listed && entry.module.size > 0;
    if (entry.record.size > 0 && !is_optimizer_output) {
        assert_true(result_decode_record(arena, entry.record, entry.module, &result));
        census->outcomes[result.outcome]++;
    } else if (is_optimizer_output) {
        assert_true(result_succeed(&result, PRODUCT_MODULE, entry.module));
        census->optimized++;
    }
}

static void count_all(struct census *census, struct arena *arena, struct store *store)
{
    struct db *db = &store->writer;
    for (sqlite3_stmt *row = db_query(db, "SELECT key, is_listed FROM entries", DB_NO_VALUES);
         db_next(db, row);) {
        const struct slice key = arena_copy(arena, db_column(row, 0));
        struct entry entry;
        assert_true(store_get(store, arena, key, &entry));
        entry.is_listed = sqlite3_column_int(row, 1) != 0;
        count_entry(census, arena, key, entry);
    }
    const struct misses misses = history_misses(&store->reader, arena, INT64_MAX, UINT32_MAX);
    for (struct miss_inputs inputs; census->misses < misses.count; census->misses++)
        assert_true(miss_inputs_decode(arena, misses.items[census->misses].inputs, &inputs));
    census->failures = history_failures(&store->reader, arena, UINT32_MAX).count;
}

static struct census take_census(const char *fixture)
{
    struct arena arena = {0};
    char folder[] = "/tmp/shaderd-test-XXXXXX";
    const char *copy = arena_printf(&arena, "%s/copy.db", mkdtemp(folder));
    struct slice bytes;
    assert_int_equal(file_read(&arena, fixture, 1 << 20, &bytes), 0);
    assert_int_equal(file_write(copy, bytes, NULL), 0);

    uv_loop_t loop;
    struct store store;
    struct census census = {0};
    uv_loop_init(&loop);
    store_init(&store, &loop, copy, 1 << 30);
    count_all(&census, &arena, &store);
    store_close(&store);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    file_remove_tree(folder);
    arena_close(&arena);
    return census;
}

TEST(a_cache_of_format_1_is_read_whole)
{
    const struct census census = take_census("format-1/cache.db");
    assert_int_equal(census.outcomes[OUTCOME_SUCCESS], 10);
    assert_int_equal(census.outcomes[OUTCOME_ERROR], 1);
    assert_int_equal(census.outcomes[OUTCOME_NO_STAGE], 1);
    assert_int_equal(census.outcomes[OUTCOME_INVALID], 1);
    assert_int_equal(census.optimized, 2);
    assert_int_equal(census.misses, 11);
    assert_int_equal(census.failures, 3);
}

TEST(a_cache_of_format_2_is_read_whole)
{
    const struct census census = take_census("format-2/cache.db");
    assert_int_equal(census.outcomes[OUTCOME_SUCCESS], 3);
    assert_int_equal(census.outcomes[OUTCOME_ERROR], 1);
    assert_int_equal(census.remote_keys, 5); /* the error also has a marker's */
    assert_int_equal(census.optimized, 1);
    assert_int_equal(census.misses, 4);
}

TEST(a_team_store_of_format_1_is_read_whole)
{
    const struct census census = take_census("format-1/team.db");
    assert_int_equal(census.envelopes, 13);
    assert_int_equal(census.outcomes[OUTCOME_SUCCESS], 9);
    assert_int_equal(census.outcomes[OUTCOME_ERROR], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_of_format_1_is_read_whole),
        cmocka_unit_test(a_cache_of_format_2_is_read_whole),
        cmocka_unit_test(a_team_store_of_format_1_is_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
