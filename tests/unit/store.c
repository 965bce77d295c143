#include "cache/store.h"
#include "cache/remote/envelope.h"
#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { MODULE_SIZE = 8000, MAX_SIZE = 1 << 20 };

static struct {
    struct arena arena;
    char folder[32];
    const char *path;
    uv_loop_t loop;
    struct store store;
} world;

static void open_store(void)
{
    assert_int_equal(uv_loop_init(&world.loop), 0);
    store_init(&world.store, &world.loop, world.path, MAX_SIZE);
    assert_true(store_is_open(&world.store));
}

/* Also shows that the loop closes clean. */
static void close_store(void)
{
    store_close(&world.store);
    uv_run(&world.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&world.loop), 0);
}

static int set_up(void **state)
{
    (void)state;
    world = (__typeof__(world)){.folder = "/tmp/shaderd-test-XXXXXX"};
    world.path = arena_printf(&world.arena, "%s/cache.db", mkdtemp(world.folder));
    open_store();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    close_store();
    file_remove_tree(world.folder);
    arena_close(&world.arena);
    return 0;
}

static struct slice noise(uint64_t seed)
{
    char *bytes = ARENA_NEW(&world.arena, char, MODULE_SIZE);
    for (size_t i = 0; i < MODULE_SIZE; i++)
        bytes[i] = (char)random_below(&seed, 256);
    return (struct slice){bytes, MODULE_SIZE};
}

static void put(uint64_t key, uint64_t seed)
{
    assert_true(store_put(&world.store, SLICE_OVER(key),
                          &(struct entry){SLICE("record"), noise(seed), true, {0}, SLICE("")}));
}

static bool holds(uint64_t key, uint64_t seed)
{
    struct entry entry;
    const bool is_found = store_get(&world.store, &world.arena, SLICE_OVER(key), &entry);
    assert_true(!is_found || slice_equal(entry.module, noise(seed)));
    return is_found;
}

TEST(an_entry_is_found_before_and_after_it_is_written)
{
    put(1, 1);
    assert_true(holds(1, 1));
    close_store();
    open_store();
    assert_true(holds(1, 1));
    assert_false(holds(2, 1));
}

TEST(a_module_is_stored_once)
{
    for (uint64_t key = 0; key < 200; key++)
        put(key, 1);
    close_store();
    assert_uint_in_range(stamp_of_path(world.path).size, MODULE_SIZE, 200 * MODULE_SIZE / 10);
    open_store();
    assert_true(holds(0, 1) && holds(199, 1));
}

TEST(the_least_recently_used_are_evicted)
{
    for (uint64_t key = 0; key < 400; key++) {
        put(key, key);
        if (key % 20 == 0) {
            close_store();
            clock_sleep_ms(2);
            open_store();
            assert_true(holds(0, 0));
        }
    }
    close_store();
    assert_uint_in_range(stamp_of_path(world.path).size, MAX_SIZE * 9 / 10, MAX_SIZE);
    open_store();
    assert_true(holds(0, 0) && holds(399, 399));
    assert_false(holds(1, 1));
}

TEST(no_damaged_envelope_is_opened)
{
    const struct sha256 key = sha256_of(SLICE("key"));
    const struct sha256 other = sha256_of(SLICE("other"));
    struct entry entry = {SLICE("record"), SLICE_OVER(tiny_module), true, {0}, SLICE("")};
    const struct slice sealed = envelope_encode(&world.arena, &key, &entry);
    assert_int_equal(envelope_decode(&world.arena, &other, sealed, &entry), ENVELOPE_OTHER_KEY);
    for (size_t i = 0; i < sealed.size; i++) {
        const struct slice damaged = arena_copy(&world.arena, sealed);
        ((char *)mem_unconst(damaged.data))[i] ^= 0x10;
        assert_int_not_equal(envelope_decode(&world.arena, &key, damaged, &entry), ENVELOPE_VALID);
        assert_int_not_equal(
            envelope_decode(&world.arena, &key, (struct slice){sealed.data, i}, &entry),
            ENVELOPE_VALID);
    }
    assert_int_equal(envelope_decode(&world.arena, &key, sealed, &entry), ENVELOPE_VALID);
    assert_true(slice_equal(entry.module, SLICE_OVER(tiny_module)));
}

int main(void)
{
#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        STORE_TEST(an_entry_is_found_before_and_after_it_is_written),
        STORE_TEST(a_module_is_stored_once),
        STORE_TEST(the_least_recently_used_are_evicted),
        STORE_TEST(no_damaged_envelope_is_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
