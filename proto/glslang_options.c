#include "proto/glslang_options.h"

#include "proto/base/mem.h"

#include <ctype.h>
#include <string.h>

enum syntax {
    SYNTAX_ALONE,
    SYNTAX_ATTACHED, /* -XVALUE */
    SYNTAX_VALUE,    /* -X VALUE */
    SYNTAX_SHIFT,    /* -X [STAGE] BASE, or -X [STAGE] BASE SET ... */
    SYNTAX_SETS,     /* -X SET, or -X STAGE and every word up to the next option */
};

static const struct rule {
    enum glslang_role role;
    enum syntax syntax;
    const char *names; /* separated by spaces */
} rules[] = {
    {GLSLANG_TARGET, SYNTAX_ALONE, "-V -V100 -G -G100"},
    {GLSLANG_TARGET, SYNTAX_VALUE, "--target-env --client"},
    {GLSLANG_OUTPUT, SYNTAX_VALUE, "-o"},
    {GLSLANG_DEPFILE, SYNTAX_VALUE, "--depfile"},
    {GLSLANG_STAGE, SYNTAX_VALUE, "-S"},
    {GLSLANG_HLSL, SYNTAX_ALONE, "-D"},
    {GLSLANG_ENTRY_POINT, SYNTAX_VALUE, "-e --entry-point --sep --source-entrypoint"},
    {GLSLANG_DEFINE, SYNTAX_ATTACHED, "-D"},
    {GLSLANG_DEFINE, SYNTAX_VALUE, "--D --define-macro"},
    {GLSLANG_UNDEFINE, SYNTAX_ATTACHED, "-U"},
    {GLSLANG_UNDEFINE, SYNTAX_VALUE, "--U --undef-macro"},
    {GLSLANG_PREAMBLE, SYNTAX_ATTACHED, "-P"},
    {GLSLANG_PREAMBLE, SYNTAX_VALUE, "--P --preamble-text"},
    {GLSLANG_INCLUDE_DIR, SYNTAX_ATTACHED, "-I"},
    {GLSLANG_DEBUG, SYNTAX_ALONE, "-g"},
    {GLSLANG_SOURCE_DEBUG, SYNTAX_ALONE, "-gV -gVS"},
    {GLSLANG_HEX, SYNTAX_ALONE, "-x"},
    {GLSLANG_HEX, SYNTAX_VALUE, "--vn --variable-name"},
    {GLSLANG_NO_LINK, SYNTAX_ALONE, "--no-link"},
    {GLSLANG_PLAIN, SYNTAX_ALONE,
     "--quiet -g0 -O -Od -Os -w --suppress-warnings -l -C -r --relaxed-errors --spirv-val "
     "--enhanced-msgs --error-column --keep-uncalled --ku --invert-y --iy --nan-clamp "
     "--no-storage-format --nsf --aml --auto-map-locations --amb --auto-map-bindings "
     "--auto-map-binding --auto-sampled-textures --hlsl-offsets --hlsl-iomap "
     "--hlsl-enable-16bit-types --hlsl-dx9-compatible --hlsl-dx-position-w -fhlsl_functionality1 "
     "--flatten-uniform-arrays --fua"},
    {GLSLANG_LANGUAGE_RULES, SYNTAX_ALONE, "-R"},
    {GLSLANG_LANGUAGE_RULES, SYNTAX_VALUE, "--glsl-version"},
    {GLSLANG_PLAIN, SYNTAX_VALUE, "--uniform-base"},
    {GLSLANG_PLAIN, SYNTAX_SHIFT,
     "--sib --shift-image-binding --shift-image-bindings "
     "--ssb --shift-sampler-binding --shift-sampler-bindings "
     "--stb --shift-texture-binding --shift-texture-bindings "
     "--sub --shift-UBO-binding --shift-UBO-bindings "
     "--scb --shift-cbuffer-binding --shift-cbuffer-bindings "
     "--sbb --shift-ssbo-binding --shift-ssbo-bindings "
     "--suavb --shift-uav-binding --shift-uav-bindings "
     "--scsb --shift-combined-sampler-binding --shift-combined-sampler-bindings "
     "--sab --shift-as-binding --shift-as-bindings"},
    {GLSLANG_PLAIN, SYNTAX_SETS, "--rsb --resource-set-binding --resource-set-bindings"},
};

/* Returns whether `argument` is the option `name`. glslang ignores the case of a long option. */
static bool has_name(const char *argument, struct slice name, enum syntax syntax)
{
    const bool is_long = name.data[1] == '-';
    for (size_t i = 0; i < name.size; i++) {
        if (is_long ? tolower((unsigned char)argument[i]) != tolower((unsigned char)name.data[i])
                    : argument[i] != name.data[i])
            return false;
    }
    return (argument[name.size] != '\0') == (syntax == SYNTAX_ATTACHED);
}

static const struct rule *find_rule(const char *argument)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        for (struct slice rest = slice_of(rule->names), name; slice_split(&rest, ' ', &name);) {
            if (has_name(argument, name, rule->syntax))
                return rule;
        }
    }
    return NULL;
}

static bool is_number(const struct strings *words, size_t index)
{
    return index < words->count && isdigit((unsigned char)words->items[index][0]);
}

/*
 * Returns how many of `words` belong to the option that they start with, or 0 if the option's value
 * is missing.
 */
static size_t count_words(enum syntax syntax, const struct strings *words)
{
    if (syntax == SYNTAX_ALONE || syntax == SYNTAX_ATTACHED)
        return 1;
    if (words->count < 2)
        return 0;
    if (syntax == SYNTAX_VALUE || (syntax == SYNTAX_SETS && is_number(words, 1)))
        return 2;
    const size_t first = is_number(words, 1) ? 1 : 2;
    size_t end = first;
    while (syntax == SYNTAX_SETS && end < words->count && words->items[end][0] != '-')
        end++;
    while (syntax == SYNTAX_SHIFT && is_number(words, end) && is_number(words, end + 1))
        end += 2;
    if (end > first)
        return end;
    return is_number(words, first) ? first + 1 : 0;
}

/*
 * Returns whether the text of -P or -U may add an #include. glslang puts that text before the
 * source, and the include scan does not read it. A backslash or a comment counts too, because
 * either could hide a directive or continue it in the next option's text.
 */
static bool may_add_include(const char *text)
{
    bool has_include = false;
    for (const char *hash = strchr(text, '#'); hash != NULL; hash = strchr(hash + 1, '#'))
        has_include |= text_after(hash + 1 + strspn(hash + 1, " \t"), "include") != NULL;
    return has_include || strchr(text, '\\') != NULL || strstr(text, "/*") != NULL;
}

static struct glslang_option uncached(const char *why)
{
    return (struct glslang_option){.role = GLSLANG_UNCACHED, .value = why};
}

/*
 * Returns a message that says why `argument` is not a valid option. glslang is stricter than glslc
 * about whether a value is attached or is the next word, so the message points out that mistake.
 */
static const char *describe_unknown(struct arena *arena, const char *argument)
{
    const size_t size =
        text_after(argument, "--") != NULL ? strcspn(argument, "= ") : MIN_OF(strlen(argument), 2);
    const char *name = arena_copy(arena, (struct slice){argument, size}).data;
    const struct rule *apart = find_rule(name);
    const struct rule *attached = find_rule(arena_printf(arena, "%sx", name));
    const char *fault = "is not known";
    if (apart != NULL && apart->syntax != SYNTAX_ALONE)
        fault = "takes its value as the next word";
    else if (attached != NULL && attached->syntax == SYNTAX_ATTACHED)
        fault = "takes its value in the same word";
    return arena_printf(arena, "the glslang option %s %s", name, fault);
}

struct glslang_option glslang_option_take(struct arena *arena, const struct strings *arguments,
                                          size_t *index)
{
    const struct strings rest = strings_over(arguments->items + *index, arguments->count - *index);
    const char *argument = rest.items[0];
    const struct rule *rule = find_rule(argument);
    if (rule == NULL)
        return uncached(describe_unknown(arena, argument));
    const size_t count = count_words(rule->syntax, &rest);
    if (count == 0)
        return uncached(arena_printf(arena, "the glslang option %s lacks its value", argument));
    *index += count - 1;
    struct glslang_option option = {rule->role, strings_over(rest.items, count), ""};
    if (rule->syntax == SYNTAX_ATTACHED || rule->syntax == SYNTAX_VALUE)
        option.value = rule->syntax == SYNTAX_ATTACHED ? argument + 2 : rest.items[1];
    /* On a miss, an empty define would reach glslang as a bare -D, which selects HLSL. */
    if (option.role == GLSLANG_DEFINE && option.value[0] == '\0')
        return uncached("a macro has no name");
    if ((option.role == GLSLANG_PREAMBLE || option.role == GLSLANG_UNDEFINE) &&
        may_add_include(option.value))
        return uncached("the text of -P or -U may include a file");
    return option;
}
