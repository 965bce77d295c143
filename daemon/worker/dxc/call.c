#include "daemon/worker/dxc/call.h"

#include "daemon/worker/dxc/files.h"
#include "daemon/worker/dxc/wide.h"
#include "proto/base/utf8.h"

#include <string.h>

/* The executable refuses a shorter source. */
enum { MIN_SOURCE_SIZE = 4 };

struct arguments {
    VEC(const wchar_t *) words;
    VEC(struct dxc_define) defines;
};

/*
 * Returns whether the executable passes the profile to the library unchanged. The executable
 * replaces a profile from before shader model 6, and prints a warning.
 */
static bool is_passed_on(const char *profile)
{
    return profile != NULL && (strstr(profile, "_6_") != NULL || text_after(profile, "rootsig_"));
}

/*
 * Returns whether the library can make the listing. Only the executable can disassemble SPIR-V, and
 * the executable has its own format for listing a root signature.
 */
static bool can_disassemble(const struct dxc_options *options)
{
    return options->counts[DXC_SPIRV] == 0 &&
           text_after(options->values[DXC_PROFILE], "rootsig_") == NULL;
}

/*
 * Returns whether the result depends only on the request. It does not in three cases. For debug
 * information in SPIR-V, the library reads the sources from the disk. In DXIL, debug information
 * differs between two runs of the executable, which would fail the self-check. And high-level DXIL
 * (-fcgl) holds a bit that the library never initializes, so that bit depends on earlier compiles.
 */
static bool is_repeatable(const struct dxc_options *options)
{
    return options->counts[DXC_DEBUG] == 0 &&
           (options->counts[DXC_SPIRV] > 0 || options->counts[DXC_HIGH_LEVEL] == 0);
}

static bool is_valid_text(const struct dxc_options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        for (size_t j = 0; j < options->items[i].words.count; j++) {
            if (!utf8_is_valid(slice_of(options->items[i].words.items[j])))
                return false;
        }
    }
    return true;
}

bool dxc_call_is_possible(const struct request *request, const struct dxc_options *options)
{
    const size_t *counts = options->counts;
    if (counts[DXC_UNKNOWN] > 0 || counts[DXC_EXECUTABLE_WORK] > 0 || counts[DXC_SOURCE] != 1 ||
        (counts[DXC_VARIABLE_NAME] > 0 && counts[DXC_HEADER] == 0) || !is_valid_text(options) ||
        request->files.items[0].content->bytes.size < MIN_SOURCE_SIZE)
        return false;
    if (counts[DXC_PREPROCESS] > 0)
        return counts[DXC_NO_WARNINGS] == 0;
    if (!is_passed_on(options->values[DXC_PROFILE]) || !is_repeatable(options))
        return false;
    return counts[DXC_HEADER] + counts[DXC_LISTING] == 0 || can_disassemble(options);
}

static bool is_for_library(enum dxc_role role)
{
    return role != DXC_SOURCE && role != DXC_VARIABLE_NAME && role != DXC_PRESENTATION &&
           role != DXC_HEADER && role != DXC_LISTING;
}

static const wchar_t *widen(struct arena *arena, const char *text)
{
    return text != NULL ? wide_from_utf8(arena, slice_of(text)) : NULL;
}

/*
 * Builds the library's arguments. Each define is passed twice, in `words` and in `defines`, because
 * the executable does the same, and that affects the warnings.
 */
static struct arguments make_arguments(struct arena *arena, const struct dxc_options *options)
{
    struct arguments arguments = {0};
    for (size_t i = 0; i < options->count; i++) {
        const struct dxc_option *option = &options->items[i];
        for (size_t j = 0; is_for_library(option->role) && j < option->words.count; j++)
            VEC_PUSH(arena, &arguments.words, widen(arena, option->words.items[j]));
        if (option->role != DXC_DEFINE)
            continue;
        const struct slice name = {option->value, strcspn(option->value, "=")};
        const char *value = text_after(option->value + name.size, "=");
        VEC_PUSH(arena, &arguments.defines,
                 (struct dxc_define){wide_from_utf8(arena, name), widen(arena, value)});
    }
    return arguments;
}

struct dxc_result *dxc_call_run(struct dxc_compiler *compiler, struct request_files *files,
                                const struct dxc_options *options)
{
    struct arena *arena = files->arena;
    const char *const *values = options->values;
    const struct arguments arguments = make_arguments(arena, options);
    const uint32_t word_count = (uint32_t)arguments.words.count;
    const uint32_t define_count = (uint32_t)arguments.defines.count;
    struct dxc_blob *source = dxc_files_blob(arena, files->request->files.items[0].content->bytes);
    struct dxc_includer *includer = dxc_files_includer(files);
    const wchar_t *name = widen(arena, values[DXC_SOURCE]);
    const wchar_t *profile = widen(arena, values[DXC_PROFILE]);
    const wchar_t *entry_point =
        values[DXC_ENTRY_POINT] != NULL ? widen(arena, values[DXC_ENTRY_POINT]) : L"main";

    struct dxc_result *result = NULL;
    if (options->counts[DXC_PREPROCESS] > 0)
        compiler->methods->preprocess(compiler, source, name, arguments.words.items, word_count,
                                      arguments.defines.items, define_count, includer, &result);
    else
        compiler->methods->compile(compiler, source, name, entry_point, profile,
                                   arguments.words.items, word_count, arguments.defines.items,
                                   define_count, includer, &result);
    return result;
}
