#include "proto/slang_request.h"

#include "proto/placeholders.h"

size_t slang_request_user_folder_count(const struct request *request)
{
    size_t count = 0;
    for (size_t i = 1; i < request->flags.count; i++)
        count += text_equal(request->flags.items[i - 1], "-I") &&
                 placeholder_is_like(request->flags.items[i]);
    return count < request->include_dirs.count ? count : request->include_dirs.count;
}

static bool is_named_by(const struct request *request, size_t output, const char *option)
{
    struct arena arena = {0};
    const char *placeholder = placeholder_for_output(&arena, output);
    bool is_named = false;
    for (size_t i = 1; i < request->flags.count; i++)
        is_named |= text_equal(request->flags.items[i - 1], option) &&
                    text_equal(request->flags.items[i], placeholder);
    arena_close(&arena);
    return is_named;
}

bool slang_request_is_depfile(const struct request *request, size_t output)
{
    return is_named_by(request, output, "-depfile");
}

bool slang_request_is_code(const struct request *request, size_t output)
{
    return is_named_by(request, output, "-o");
}
