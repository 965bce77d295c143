/* The include scanner, and the reader of a real compiler's depfile. */
#include "client/includes/scan.h"
#include "client/compilers/dxc/container.h"
#include "client/compilers/dxc/scan.h"
#include "client/compilers/slang/precompiled.h"
#include "client/includes/listed_includes.h"
#include "proto/slang_depfile.h"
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

    const struct scan hlsl = dxc_scan(&arena, input);
    for (size_t i = 0; i < hlsl.directives.count; i++)
        assert(hlsl.directives.items[i].name[0] != '\0');
    dxc_scan_finds_line_name(input);
    dxc_container_debug_name(&arena, input);

    const struct slang_scan slang = slang_scan_text(&arena, input);
    assert(!slice_starts_with(input, SLICE("import x;")) || slang.references.count > 0);
    slang_precompiled_scan(&arena, input);
    slang_depfile_to_portable(&arena, &(struct request){0}, input);
    slang_depfile_from_portable(&arena, &(struct request){0}, input, NULL);

    for (int is_escaped = 0; is_escaped <= 1; is_escaped++) {
        struct slice listing;
        if (listed_includes_read(&arena, &(struct request){.source_name = "a"}, input, is_escaped,
                                 &listing))
            listed_includes_split(&arena, listing);
    }
    arena_close(&arena);
    return 0;
}
