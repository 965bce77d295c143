#include "daemon/worker/zeroed_new.h"
#include "proto/base/mem.h"
#include "tests/unit/unit.h"

#include <string.h>

#if __SIZEOF_SIZE_T__ == 8
char *new_bytes(size_t size) __asm__("_Znwm");
#else
char *new_bytes(size_t size) __asm__("_Znwj");
#endif
void delete_bytes(char *bytes) __asm__("_ZdlPv");

TEST(blocks_are_zero_however_they_were_left)
{
    static const char zeros[4096];
    char *live[256] = {0};
    uint64_t seed = random_seed();
    for (int i = 0; i < 50000; i++) {
        char **slot = &live[random_below(&seed, COUNT_OF(live))];
        delete_bytes(*slot);
        const size_t size = random_below(&seed, sizeof zeros >> random_below(&seed, 10));
        *slot = new_bytes(size);
        assert_int_equal(memcmp(*slot, zeros, size), 0);
        memset(*slot, 0xff, size);
    }
    for (size_t i = 0; i < COUNT_OF(live); i++)
        delete_bytes(live[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_zero_however_they_were_left),
    };
    zeroed_new_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
