#include "daemon/toolchain/library_digests.h"
#include "proto/base/mem.h"
#include "proto/platform/file.h"
#include "tests/unit/unit.h"

#include <string.h>

enum { PART_SIZE = 64 << 10, FILE_SIZE = 2 * PART_SIZE + 2, FILE_COUNT = 12 };

TEST(each_file_has_its_own_digest_and_a_mark_is_found_across_parts)
{
    struct arena arena = {0};
    char folder[] = "/tmp/shaderd-unit-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct strings paths = {0};
    struct sha256 expected[FILE_COUNT];
    for (size_t i = 0; i < FILE_COUNT; i++) {
        char *bytes = ARENA_NEW(&arena, char, FILE_SIZE);
        /* The first half of the files has the mark around the first seam, and the rest the last. */
        const size_t start = i < FILE_COUNT / 2 ? PART_SIZE - i : FILE_SIZE + 2 - i;
        memcpy(bytes + start, i == 0 ? "mask" : "mark", sizeof "mark" - 1);
        expected[i] = sha256_of((struct slice){bytes, FILE_SIZE});
        VEC_PUSH(&arena, &paths, arena_printf(&arena, "%s/%zu", folder, i));
        assert_int_equal(file_write(paths.items[i], (struct slice){bytes, FILE_SIZE}, NULL), 0);
    }
    VEC_PUSH(&arena, &paths, folder);

    const struct library_digest *digests = library_digests_take(&arena, &paths, "mark");
    for (size_t i = 0; i < FILE_COUNT; i++) {
        assert_true(digests[i].was_read);
        assert_int_equal(digests[i].holds_mark, i > 0);
        assert_memory_equal(&digests[i].sha256, &expected[i], sizeof expected[i]);
    }
    assert_false(digests[FILE_COUNT].was_read);
    file_remove_tree(folder);
    arena_close(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_has_its_own_digest_and_a_mark_is_found_across_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
