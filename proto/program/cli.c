#include "proto/program/cli.h"

#include "proto/base/suggest.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

static bool take_option(struct cli *cli, const struct cli_option *option, struct arena *arena,
                        const struct strings *arguments, size_t *index, const char **problem)
{
    const char *rest = text_after(arguments->items[*index], option->name);
    const bool is_short = option->name[1] != '-';
    if (rest == NULL ||
        (rest[0] != '\0' && (option->value_name == NULL || (rest[0] != '=' && !is_short))))
        return false;
    const char *value = rest + (rest[0] == '=');
    if (option->value_name != NULL && rest[0] == '\0' && *index + 1 < arguments->count)
        value = arguments->items[++*index];
    if (option->value_name != NULL && value[0] == '\0')
        *problem = arena_printf(arena, "%s needs a value: %s", option->name, option->value_name);
    VEC_PUSH(arena, &cli->given, (struct cli_given){option->name, value});
    return true;
}

const char *cli_describe_unknown(const struct cli_option *options, struct arena *arena,
                                 const char *argument)
{
    struct strings names = {0};
    VEC_PUSH(arena, &names, "--help");
    for (const struct cli_option *option = options; option != NULL && option->name != NULL;
         option++)
        VEC_PUSH(arena, &names, option->name);
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        if (setting_flag(setting) != NULL)
            VEC_PUSH(arena, &names, setting_flag(setting));
    }
    const char *name = arena_copy(arena, (struct slice){argument, strcspn(argument, "=")}).data;
    return arena_printf(arena, "unknown option '%s'%s", name, suggest_nearest(arena, name, &names));
}

static const char *take_argument(struct cli *cli, const struct cli_syntax *syntax,
                                 struct settings *settings, const struct strings *arguments,
                                 size_t *index)
{
    struct arena *arena = &settings->arena;
    const char *argument = arguments->items[*index];
    const char *problem = NULL;
    for (const struct cli_option *option = syntax->options; option != NULL && option->name != NULL;
         option++) {
        if (take_option(cli, option, arena, arguments, index, &problem))
            return problem;
    }
    if (text_equal(argument, "--help") || text_equal(argument, "-h"))
        cli->wants_help = true;
    else if (settings_take_flag(settings, arguments, index))
        return NULL;
    else if (argument[0] == '-' && argument[1] != '\0' && !syntax->takes_other_flags)
        return cli_describe_unknown(syntax->options, arena, argument);
    else
        VEC_PUSH(arena, &cli->operands, argument);
    return NULL;
}

const char *cli_parse(struct cli *cli, const struct cli_syntax *syntax, struct settings *settings,
                      const struct strings *arguments)
{
    *cli = (struct cli){0};
    for (size_t i = 0; i < arguments->count; i++) {
        const char *problem = take_argument(cli, syntax, settings, arguments, &i);
        if (problem != NULL)
            return problem;
    }
    if (cli->wants_help)
        return NULL;
    if (cli->operands.count > syntax->max_operands)
        return arena_printf(&settings->arena, "unexpected argument '%s'\nUsage: %s",
                            cli->operands.items[syntax->max_operands], syntax->usage);
    if (cli->operands.count < syntax->min_operands)
        return arena_printf(&settings->arena, "an argument is missing\nUsage: %s", syntax->usage);
    return NULL;
}

const char *cli_value(const struct cli *cli, const char *name)
{
    for (size_t i = cli->given.count; i > 0; i--) {
        if (text_equal(cli->given.items[i - 1].name, name))
            return cli->given.items[i - 1].value;
    }
    return NULL;
}

bool cli_has(const struct cli *cli, const char *name)
{
    return cli_value(cli, name) != NULL;
}

struct strings cli_values(const struct cli *cli, struct arena *arena, const char *name)
{
    struct strings values = {0};
    for (size_t i = 0; i < cli->given.count; i++) {
        if (text_equal(cli->given.items[i].name, name))
            VEC_PUSH(arena, &values, cli->given.items[i].value);
    }
    return values;
}

void cli_print_help(const struct cli_syntax *syntax)
{
    printf("Usage: %s\n\n%s\n", syntax->usage, syntax->summary);
    if (syntax->options != NULL)
        puts("\nOptions:");
    for (const struct cli_option *option = syntax->options; option != NULL && option->name != NULL;
         option++) {
        if (option->help == NULL)
            continue;
        const int width =
            printf("  %s %s", option->name, option->value_name != NULL ? option->value_name : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
    }
    printf("\nExamples:\n%s", syntax->examples);
}

int cli_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct arena arena = {0};
    fflush(stdout);
    fprintf(stderr, "shaderd: %s\n", arena_vprintf(&arena, format, arguments));
    arena_close(&arena);
    va_end(arguments);
    return status;
}
