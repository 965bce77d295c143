/* Any bytes as a shader that includes itself, for each compiler: deduplication must survive them.
 */
#include "daemon/dedupe/essence.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice source = {(const char *)data, size};
    struct slice first_line = SLICE("");
    slice_split(&source, '\n', &first_line);
    struct outline_cache cache = {0};
    struct arena arena = {0};
    const char *define = arena_copy(&arena, first_line).data;
    struct content content = {source, hash_of(source), 0};
    struct include header = {.name = "a", .origin = INCLUDE_FROM_FOLDER, .file = 1};
    const struct request_file file = {.content = &content, .includes = {&header, 1, 1}};
    struct request request = {.product = PRODUCT_MODULE,
                              .path_effect = "",
                              .defines = strings_over(&define, define[0] != '\0')};
    VEC_PUSH(&arena, &request.files, file);
    VEC_PUSH(&arena, &request.files, file);
    for (request.dialect = 0; request.dialect < DIALECT_COUNT; request.dialect++) {
        struct essence essence;
        essence_find(&essence, &cache, &arena, &request, "toolchain");
        buf_close(&essence.fields);
    }
    outline_cache_close(&cache);
    arena_close(&arena);
    return 0;
}
