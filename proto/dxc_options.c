#include "proto/dxc_options.h"

#include "proto/base/mem.h"

#include <string.h>

enum form {
    WHOLE,    /* the name is the whole word, and `value_count` more words follow */
    PREFIX,   /* the word starts with the name, and the rest of the word is the value */
    ATTACHED, /* the value is the rest of the word, or else the next word */
};

/* A name that starts with a slash in this table may be typed with either a slash or a dash. */
static const struct row {
    const char *name;
    enum dxc_role role;
    enum form form;
    size_t value_count;
} rows[] = {
    {"/D", DXC_DEFINE, ATTACHED, 1},
    {"/I", DXC_INCLUDE_DIR, ATTACHED, 1},
    {"/T", DXC_PROFILE, ATTACHED, 1},
    {"/E", DXC_ENTRY_POINT, ATTACHED, 1},
    {"-spirv", DXC_SPIRV, WHOLE, 0},
    {"-fspv-target-env=", DXC_TARGET_ENVIRONMENT, PREFIX, 0},
    {"/Zi", DXC_DEBUG, WHOLE, 0},
    {"/Zs", DXC_DEBUG, WHOLE, 0},
    {"-fspv-debug=", DXC_DEBUG, PREFIX, 0},
    {"/fcgl", DXC_HIGH_LEVEL, WHOLE, 0},
    {"/no-warnings", DXC_NO_WARNINGS, WHOLE, 0},

    {"-H", DXC_EXECUTABLE_WORK, WHOLE, 0},
    {"/Vi", DXC_EXECUTABLE_WORK, WHOLE, 0},
    {"/extractrootsignature", DXC_EXECUTABLE_WORK, WHOLE, 0},
    {"/no-legacy-cbuf-layout", DXC_EXECUTABLE_WORK, WHOLE, 0},
    {"/not_use_legacy_cbuf_load", DXC_EXECUTABLE_WORK, WHOLE, 0},
    {"-fspv-max-id", DXC_EXECUTABLE_WORK, WHOLE, 1},

    {"/P", DXC_PREPROCESS, WHOLE, 0},
    {"/M", DXC_PRINT_DEPENDENCIES, WHOLE, 0},
    {"/MD", DXC_WRITE_DEPENDENCIES, WHOLE, 0},
    {"/Vn", DXC_VARIABLE_NAME, ATTACHED, 1},
    {"/Cc", DXC_PRESENTATION, WHOLE, 0},
    {"/Lx", DXC_PRESENTATION, WHOLE, 0},
    {"/Ni", DXC_PRESENTATION, WHOLE, 0},
    {"/No", DXC_PRESENTATION, WHOLE, 0},
    {"/nologo", DXC_PRESENTATION, WHOLE, 0},

    {"/Fo", DXC_OBJECT, ATTACHED, 1},
    {"/Fh", DXC_HEADER, ATTACHED, 1},
    {"/Fc", DXC_LISTING, ATTACHED, 1},
    {"/Fre", DXC_REFLECTION, WHOLE, 1},
    {"/Frs", DXC_ROOT_SIGNATURE, WHOLE, 1},
    {"/Fsh", DXC_SHADER_HASH, WHOLE, 1},
    {"/Fd", DXC_DEBUG_FILE, ATTACHED, 1},
    {"/Fi", DXC_PREPROCESSED_FILE, ATTACHED, 1},
    {"/MF", DXC_DEPFILE, ATTACHED, 1},

    {"-W", DXC_PLAIN, PREFIX, 0},
    {"-Oconfig=", DXC_PLAIN, PREFIX, 0},
    {"-fdiagnostics-format=", DXC_PLAIN, PREFIX, 0},
    {"-ferror-limit=", DXC_PLAIN, PREFIX, 0},
    {"-fspv-entrypoint-name=", DXC_PLAIN, PREFIX, 0},
    {"-fspv-extension=", DXC_PLAIN, PREFIX, 0},
    {"-fvk-stage-io-order=", DXC_PLAIN, PREFIX, 0},
    {"/denorm", DXC_PLAIN, ATTACHED, 1},
    {"/force-rootsig-ver", DXC_PLAIN, ATTACHED, 1},
    {"/force_rootsig_ver", DXC_PLAIN, ATTACHED, 1},
    {"/HV", DXC_PLAIN, WHOLE, 1},
    {"/auto-binding-space", DXC_PLAIN, WHOLE, 1},
    {"/binding-table-define", DXC_PLAIN, WHOLE, 1},
    {"/default-linkage", DXC_PLAIN, WHOLE, 1},
    {"/exports", DXC_PLAIN, WHOLE, 1},
    {"/memdep-block-scan-limit", DXC_PLAIN, WHOLE, 1},
    {"/opt-disable", DXC_PLAIN, WHOLE, 1},
    {"/opt-enable", DXC_PLAIN, WHOLE, 1},
    {"/opt-select", DXC_PLAIN, WHOLE, 2},
    {"/precise-output", DXC_PLAIN, WHOLE, 1},
    {"/rootsig-define", DXC_PLAIN, WHOLE, 1},
    {"/validator-version", DXC_PLAIN, WHOLE, 1},
    {"-fvk-b-shift", DXC_PLAIN, WHOLE, 2},
    {"-fvk-s-shift", DXC_PLAIN, WHOLE, 2},
    {"-fvk-t-shift", DXC_PLAIN, WHOLE, 2},
    {"-fvk-u-shift", DXC_PLAIN, WHOLE, 2},
    {"-fvk-bind-counter-heap", DXC_PLAIN, WHOLE, 2},
    {"-fvk-bind-globals", DXC_PLAIN, WHOLE, 2},
    {"-fvk-bind-register", DXC_PLAIN, WHOLE, 4},
    {"-fvk-bind-resource-heap", DXC_PLAIN, WHOLE, 2},
    {"-fvk-bind-sampler-heap", DXC_PLAIN, WHOLE, 2},
    {"-vkbr", DXC_PLAIN, WHOLE, 4},
};

/* The options of the role DXC_PLAIN that have no value. */
static const char *const plain_flags[] = {
    "/Gec",
    "/Ges",
    "/Gfa",
    "/Gfp",
    "/Gis",
    "/O0",
    "/O1",
    "/O2",
    "/O3",
    "/Od",
    "/Vd",
    "/WX",
    "/Zpc",
    "/Zpr",
    "/Zsb",
    "/Zss",
    "/Qembed_debug",
    "/Qkeep_reflect_in_dxil",
    "/Qpdb_in_private",
    "/Qsource_in_debug_module",
    "/Qstrip_debug",
    "/Qstrip_priv",
    "/Qstrip_reflect",
    "/Qstrip_reflect_from_dxil",
    "/Qstrip_rootsignature",
    "-Qunused-arguments",
    "/all-resources-bound",
    "/all_resources_bound",
    "/disable-lifetime-markers",
    "/disable-payload-qualifiers",
    "/enable-16bit-types",
    "/enable-lifetime-markers",
    "/enable-payload-qualifiers",
    "/export-shaders-only",
    "/flegacy-macro-expansion",
    "/flegacy-resource-reservation",
    "/force-zero-store-lifetimes",
    "/ignore-line-directives",
    "/pack-optimized",
    "/pack-prefix-stable",
    "/pack_optimized",
    "/pack_prefix_stable",
    "/preserve-intermediate-values",
    "/res-may-alias",
    "/res_may_alias",
    "-fdiagnostics-show-option",
    "-fdisable-loc-tracking",
    "-ffinite-math-only",
    "-fnew-inlining-behavior",
    "-fno-diagnostics-show-option",
    "-fno-finite-math-only",
    "-fspv-enable-maximal-reconvergence",
    "-fspv-fix-func-call-arguments",
    "-fspv-flatten-resource-arrays",
    "-fspv-preserve-bindings",
    "-fspv-preserve-interface",
    "-fspv-reduce-load-size",
    "-fspv-reflect",
    "-fspv-use-descriptor-heap",
    "-fspv-use-emulated-heap",
    "-fspv-use-legacy-buffer-matrix-order",
    "-fspv-use-unknown-image-format",
    "-fspv-use-vulkan-memory-model",
    "-fvk-auto-shift-bindings",
    "-fvk-invert-y",
    "-fvk-support-nonzero-base-instance",
    "-fvk-support-nonzero-base-vertex",
    "-fvk-use-dx-layout",
    "-fvk-use-dx-position-w",
    "-fvk-use-gl-layout",
    "-fvk-use-scalar-layout",
};

/* Returns what follows the name in `word`, or null if the word does not start with the name. */
static const char *after_name(const char *word, const char *name)
{
    return word[0] == '-' || word[0] == name[0] ? text_after(word + 1, name + 1) : NULL;
}

static struct row find_row(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *rest = after_name(word, rows[i].name);
        if (rest != NULL && (rest[0] == '\0' || rows[i].form != WHOLE))
            return rows[i];
    }
    for (size_t i = 0; i < COUNT_OF(plain_flags); i++) {
        const char *rest = after_name(word, plain_flags[i]);
        if (rest != NULL && rest[0] == '\0')
            return (struct row){plain_flags[i], DXC_PLAIN, WHOLE, 0};
    }
    /*
     * A word that starts with a slash and is no option is a path. Some releases of DXC read more
     * options from "@file".
     */
    const bool is_source = word[0] != '-' && word[0] != '@' && word[0] != '\0';
    return (struct row){word, is_source ? DXC_SOURCE : DXC_UNKNOWN, WHOLE, 0};
}

struct dxc_option dxc_option_take(struct arena *arena, const struct strings *words, size_t *index)
{
    const char *word = words->items[*index];
    const struct row row = find_row(word);
    const struct slice name = {word, strlen(row.name)};
    struct dxc_option option = {.role = row.role};
    if (row.form == ATTACHED && word[name.size] != '\0') {
        VEC_PUSH(arena, &option.words, arena_copy(arena, name).data);
        VEC_PUSH(arena, &option.words, word + name.size);
    } else if (row.value_count < words->count - *index) {
        option.words = strings_over(words->items + *index, 1 + row.value_count);
        *index += row.value_count;
    } else {
        option = (struct dxc_option){DXC_UNKNOWN, strings_over(words->items + *index, 1), NULL};
    }
    option.value = option.words.items[option.words.count - 1];
    /* The meaning of an empty value differs from option to option, so only DXC can handle one. */
    if (option.value[0] == '\0')
        option.role = DXC_UNKNOWN;
    return option;
}

struct dxc_options dxc_options_parse(struct arena *arena, const struct strings *words)
{
    struct dxc_options options = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (words->items[i][0] == '\0')
            continue;
        const struct dxc_option option = dxc_option_take(arena, words, &i);
        VEC_PUSH(arena, &options, option);
        options.counts[option.role]++;
        options.values[option.role] = option.value;
    }
    return options;
}

bool dxc_options_list_dependencies(const struct dxc_options *options)
{
    return options->counts[DXC_PRINT_DEPENDENCIES] > 0 ||
           options->counts[DXC_WRITE_DEPENDENCIES] > 0 || options->counts[DXC_DEPFILE] > 0;
}
