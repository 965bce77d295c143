#include "daemon/fork_server/table_command.h"

#include "proto/base/mem.h"
#include "proto/glslang_options.h"
#include "proto/glslc_options.h"

#include <stdio.h>
#include <string.h>

#define INCLUDE "#include \"" TABLE_COMMAND_HEADER "\"\n"

/* The flags of a request that determine which symbol tables the compiler builds. */
struct choice {
    struct strings flags;
    bool is_hlsl;
};

static struct choice choose_for_glslc(struct arena *arena, const struct request *request)
{
    struct options options = {0};
    options_from_flags(&options, arena, &request->flags);
    struct choice choice = {.is_hlsl = options_value(&options, OPTION_LANGUAGE) == LANGUAGE_HLSL};
    for (size_t i = 0; i < options.count; i++) {
        const enum option_id id = options.items[i].id;
        if (id == OPTION_TARGET_ENV || id == OPTION_TARGET_SPV || id == OPTION_STANDARD ||
            (id == OPTION_LANGUAGE && choice.is_hlsl))
            strings_extend(arena, &choice.flags, &options.items[i].words);
    }
    return choice;
}

static struct choice choose_for_glslang(struct arena *arena, const struct request *request)
{
    struct choice choice = {.is_hlsl = strstr(request->path_effect, "hlsl") != NULL};
    for (size_t i = 0; i < request->flags.count; i++) {
        const struct glslang_option option = glslang_option_take(arena, &request->flags, &i);
        choice.is_hlsl |= option.role == GLSLANG_HLSL;
        if (option.role == GLSLANG_TARGET || option.role == GLSLANG_LANGUAGE_RULES)
            strings_extend(arena, &choice.flags, &option.words);
    }
    if (choice.is_hlsl)
        VEC_PUSH(arena, &choice.flags, "-D");
    return choice;
}

static const struct {
    struct choice (*choose)(struct arena *arena, const struct request *request);
    const char *const vertex_shader_from_stdin[3];
} dialects[DIALECT_COUNT] = {
    [DIALECT_GLSLC] = {choose_for_glslc, {"-c", "-fshader-stage=vert", "-"}},
    [DIALECT_GLSLANG] = {choose_for_glslang, {"--stdin", "-S", "vert"}},
};

bool table_command_exists(enum dialect dialect)
{
    return dialects[dialect].choose != NULL;
}

static struct slice skip_comments(struct slice text)
{
    for (text = slice_trim(text); slice_starts_with(text, SLICE("/")); text = slice_trim(text)) {
        const struct slice end = slice_starts_with(text, SLICE("/*")) ? SLICE("*/") : SLICE("\n");
        text = slice_after(text, MIN_OF(text.size, 2));
        while (text.size > 0 && !slice_starts_with(text, end))
            text = slice_after(text, 1);
        text = slice_after(text, MIN_OF(text.size, end.size));
    }
    return text;
}

/*
 * Returns the source's #version line, or "" if the source does not start with one. A wrong result
 * is harmless: the compiler then builds the tables that it needs, which is only slower.
 */
static const char *version_line(struct arena *arena, struct slice source)
{
    enum { LONGEST = 80 };
    struct slice start = skip_comments(slice_without_bom(source));
    start.size = MIN_OF(start.size, LONGEST);
    char *line = mem_unconst(arena_copy(arena, start).data);
    line[strcspn(line, "\r\n")] = '\0';
    char number[sizeof "460"] = "";
    char profile[sizeof "compatibility"] = "";
    if (sscanf(line, "# version %3[0-9] %13[a-z]", number, profile) < 1)
        return "";
    return arena_printf(arena, "#version %s%s%s", number, profile[0] != '\0' ? " " : "", profile);
}

struct table_command table_command_for(struct arena *arena, const struct request *request)
{
    const struct choice choice = dialects[request->dialect].choose(arena, request);
    const char *version =
        choice.is_hlsl ? "" : version_line(arena, request->files.items[0].content->bytes);
    const char *extension =
        choice.is_hlsl ? "" : "#extension GL_GOOGLE_include_directive : enable\n";
    struct table_command command = {
        .arguments = choice.flags,
        .shader = arena_printf(arena, "%s\n%s" INCLUDE, version, extension),
        .description = version,
    };
    for (size_t i = 0; i < choice.flags.count; i++)
        command.description =
            arena_printf(arena, "%s%s%s", command.description,
                         command.description[0] != '\0' ? " " : "", choice.flags.items[i]);

    const char *const *input = dialects[request->dialect].vertex_shader_from_stdin;
    const char *const rest[] = {input[0], input[1], input[2], "-o", "/dev/null"};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        VEC_PUSH(arena, &command.arguments, rest[i]);
    return command;
}
