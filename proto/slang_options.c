#include "proto/slang_options.h"

#include "proto/base/mem.h"

/*
 * An option is deliberately left out of these tables if it reads or writes a file that shaderd does
 * not know of, prints timings or a dump, or changes Slang's global session, which a resident worker
 * shares between compiles.
 */
static const char *const plain_switches[] = {
    "-allow-glsl",
    "-default-image-format-unknown",
    "-disable-dynamic-dispatch",
    "-disable-non-essential-validations",
    "-disable-short-circuit",
    "-disable-source-map",
    "-disable-specialization",
    "-embed-downstream-ir",
    "-emit-ir",
    "-emit-spirv-directly",
    "-emit-spirv-via-glsl",
    "-enable-effect-annotations",
    "-enable-experimental-dynamic-dispatch",
    "-enable-experimental-passes",
    "-enable-experimental-rich-diagnostics",
    "-enable-machine-readable-diagnostics",
    "-experimental-feature",
    "-force-glsl-scalar-layout",
    "-fspv-reflect",
    "-fvk-invert-y",
    "-fvk-use-c-layout",
    "-fvk-use-dx-layout",
    "-fvk-use-dx-position-w",
    "-fvk-use-entrypoint-name",
    "-fvk-use-gl-layout",
    "-fvk-use-scalar-layout",
    "-g0",
    "-ignore-capabilities",
    "-loop-inversion",
    "-matrix-layout-column-major",
    "-matrix-layout-row-major",
    "-minimum-slang-optimization",
    "-msvc-style-bitfield-packing",
    "-no-hlsl-binding",
    "-no-hlsl-pack-constant-buffer-elements",
    "-no-mangle",
    "-parameter-blocks-use-register-spaces",
    "-preserve-params",
    "-report-checkpoint-intermediates",
    "-report-dynamic-dispatch-sites",
    "-restrictive-capability-check",
    "-skip-spirv-validation",
    "-spirv-unified-descriptor-heap-stride",
    "-track-liveness",
    "-unscoped-enum",
    "-validate-ir",
    "-validate-uniformity",
    "-whole-program",
    "-zero-initialize",
};

enum spelling {
    SWITCH,
    ONE_VALUE,
    TWO_VALUES,
    PREFIX,          /* the value, if any, is the rest of the word */
    PREFIX_OR_VALUE, /* the value is the rest of the word, or else the next word */
};

struct row {
    const char *name;
    enum spelling spelling;
    enum slang_role role;
};

static const struct row rows[] = {
    {"-bindless-space-index", ONE_VALUE, SLANG_PLAIN},
    {"-capability", ONE_VALUE, SLANG_PLAIN},
    {"-conformance", ONE_VALUE, SLANG_PLAIN},
    {"-debug-info-include-source", SWITCH, SLANG_DEBUG},
    {"-denorm-mode-fp16", ONE_VALUE, SLANG_PLAIN},
    {"-denorm-mode-fp32", ONE_VALUE, SLANG_PLAIN},
    {"-denorm-mode-fp64", ONE_VALUE, SLANG_PLAIN},
    {"-depfile", ONE_VALUE, SLANG_DEPFILE},
    {"-diagnostic-color", ONE_VALUE, SLANG_PLAIN},
    {"-E", SWITCH, SLANG_PREPROCESS},
    {"-entry", ONE_VALUE, SLANG_ENTRY_POINT},
    {"-floating-point-mode", ONE_VALUE, SLANG_PLAIN},
    {"-fp-mode", ONE_VALUE, SLANG_PLAIN},
    {"-fvk-b-shift", TWO_VALUES, SLANG_PLAIN},
    {"-fvk-bind-globals", TWO_VALUES, SLANG_PLAIN},
    {"-fvk-s-shift", TWO_VALUES, SLANG_PLAIN},
    {"-fvk-t-shift", TWO_VALUES, SLANG_PLAIN},
    {"-fvk-u-shift", TWO_VALUES, SLANG_PLAIN},
    {"-incomplete-library", SWITCH, SLANG_LIBRARY},
    {"-lang", ONE_VALUE, SLANG_LANGUAGE},
    {"-line-directive-mode", ONE_VALUE, SLANG_PLAIN},
    {"-module-name", ONE_VALUE, SLANG_PLAIN},
    {"-no-codegen", SWITCH, SLANG_NO_CODE},
    {"-o", ONE_VALUE, SLANG_OUTPUT},
    {"-obfuscate", SWITCH, SLANG_DEBUG},
    {"-output-preprocessor", SWITCH, SLANG_PREPROCESS},
    {"-profile", ONE_VALUE, SLANG_PROFILE},
    {"-reflection-json", ONE_VALUE, SLANG_REFLECTION},
    {"-separate-debug-info", SWITCH, SLANG_SEPARATE_DEBUG},
    {"-separate-debug-info-output", ONE_VALUE, SLANG_DEBUG_OUTPUT},
    {"-skip-codegen", SWITCH, SLANG_NO_CODE},
    {"-source-embed-language", ONE_VALUE, SLANG_PLAIN},
    {"-source-embed-name", ONE_VALUE, SLANG_PLAIN},
    {"-source-embed-style", ONE_VALUE, SLANG_EMBED},
    {"-specialize", ONE_VALUE, SLANG_PLAIN},
    {"-spirv-resource-heap-stride", ONE_VALUE, SLANG_PLAIN},
    {"-spirv-sampler-heap-stride", ONE_VALUE, SLANG_PLAIN},
    {"-stage", ONE_VALUE, SLANG_STAGE},
    {"-std", ONE_VALUE, SLANG_PLAIN},
    {"-target", ONE_VALUE, SLANG_TARGET},
    {"-verbose-paths", SWITCH, SLANG_DEBUG},
    {"-warnings-as-errors", ONE_VALUE, SLANG_PLAIN},
    {"-warnings-disable", ONE_VALUE, SLANG_PLAIN},
    {"-Xspirv-opt", ONE_VALUE, SLANG_PLAIN},
    /* The prefixes come last, because the first match wins and a whole name must beat a prefix. */
    {"-D", PREFIX_OR_VALUE, SLANG_DEFINE},
    {"-I", PREFIX_OR_VALUE, SLANG_INCLUDE_DIR},
    {"-O", PREFIX, SLANG_PLAIN},
    {"-W", PREFIX, SLANG_PLAIN},
    {"-gcc-", PREFIX, SLANG_UNKNOWN},
    {"-generic", PREFIX, SLANG_UNKNOWN},
    {"-get-", PREFIX, SLANG_UNKNOWN},
    {"-glslang-", PREFIX, SLANG_UNKNOWN},
    {"-g", PREFIX, SLANG_DEBUG},
};

static struct row find_row(const char *word)
{
    if (word[0] != '-')
        return (struct row){"", PREFIX, SLANG_INPUT};
    for (size_t i = 0; i < COUNT_OF(plain_switches); i++) {
        if (text_equal(word, plain_switches[i]))
            return (struct row){word, SWITCH, SLANG_PLAIN};
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *rest = text_after(word, rows[i].name);
        const bool is_prefix = rows[i].spelling == PREFIX || rows[i].spelling == PREFIX_OR_VALUE;
        if (rest != NULL && (is_prefix || rest[0] == '\0'))
            return rows[i];
    }
    return (struct row){word, SWITCH, SLANG_UNKNOWN};
}

static size_t count_values(enum spelling spelling, const char *rest)
{
    if (spelling == TWO_VALUES)
        return 2;
    return spelling == ONE_VALUE || (spelling == PREFIX_OR_VALUE && rest[0] == '\0');
}

struct slang_option slang_option_take(const struct strings *words, size_t *index)
{
    const char *const *first = &words->items[*index];
    const struct row row = find_row(*first);
    const char *rest = text_after(*first, row.name);
    const size_t value_count = count_values(row.spelling, rest);
    if (value_count >= words->count - *index)
        return (struct slang_option){SLANG_UNKNOWN, strings_over(first, 1), ""};
    *index += value_count;
    struct slang_option option = {row.role, strings_over(first, 1 + value_count),
                                  value_count > 0 ? first[1] : rest};
    /*
     * slangc extracts every word that starts with -X before it parses the other options, even a
     * word that is meant as an option's value.
     */
    for (size_t i = 1; i <= value_count; i++) {
        if (text_after(first[i], "-X") != NULL)
            option.role = SLANG_UNKNOWN;
    }
    return option;
}

/*
 * The targets whose results shaderd caches. For any other target, slangc runs another compiler, or
 * writes a path within the Slang installation into the generated code.
 */
static const struct slang_target targets[] = {
    {"spirv", "spv", PRODUCT_MODULE},
    {"spirv-asm", "spv-asm", PRODUCT_TEXT},
    {"spirv-assembly", "spv-asm", PRODUCT_TEXT},
    {"dxil", "dxil", PRODUCT_DXIL},
    {"dxil-asm", "dxil-asm", PRODUCT_TEXT},
    {"dxil-assembly", "dxil-asm", PRODUCT_TEXT},
    {"glsl", "glsl", PRODUCT_TEXT},
    {"hlsl", "hlsl", PRODUCT_TEXT},
    {"metal", "metal", PRODUCT_TEXT},
    {"wgsl", "wgsl", PRODUCT_TEXT},
};

const struct slang_target *slang_target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (text_equal(name, targets[i].name))
            return &targets[i];
    }
    return NULL;
}

const struct slang_target *slang_target_of_extension(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (text_equal(extension, targets[i].extension))
            return &targets[i];
    }
    return NULL;
}
