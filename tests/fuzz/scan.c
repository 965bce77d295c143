/* The include scanner, and the reader of a real compiler's depfile. */
#include "client/includes/scan.h"
#include "client/includes/listed_includes.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const struct slice input = {(const char *)data, size};
    const struct scan scan = scan_includes(&arena, input);
    for (size_t i = 0; i < scan.directives.count; i++)
        assert(scan.directives.items[i].name[0] != '\0' &&
               strchr(scan.directives.items[i].name, '\n') == NULL);
    assert(!slice_starts_with(input, SLICE("#include <x>")) || scan.directives.count > 0);

    for (enum dialect dialect = DIALECT_GLSLC; dialect <= DIALECT_GLSLANG; dialect++) {
        struct slice listing;
        if (listing_read(&arena, &(struct request){.dialect = dialect, .source_name = "a"}, input,
                         &listing))
            listing_split(&arena, listing);
    }
    arena_close(&arena);
    return 0;
}
