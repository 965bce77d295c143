#include "proto/program/settings.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/suggest.h"
#include "proto/base/units.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"
#include "proto/remote_schemes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "SHADERD_"

enum { MAX_CONFIG_SIZE = 1 << 20 };

enum value_type {
    TYPE_TEXT,
    TYPE_SIZE,
    TYPE_DURATION,
    TYPE_JOBS,
    TYPE_SWITCH,
    TYPE_MODE,
    TYPE_AUTO,
    TYPE_DEDUPE,
    TYPE_URL,
    TYPE_QUEUE_URL,
};

static const struct {
    const char *variable;
    const char *flag;
    enum value_type type;
    const char *fallback;
} specs[SETTING_COUNT] = {
    [SETTING_DIR] = {PREFIX "DIR", "--dir", TYPE_TEXT, NULL},
    [SETTING_TOOLCHAIN] = {PREFIX "TOOLCHAIN", "--toolchain", TYPE_TEXT, "auto"},
    [SETTING_RESIDENT] = {PREFIX "RESIDENT", "--resident", TYPE_AUTO, "auto"},
    [SETTING_DEDUPE] = {PREFIX "DEDUPE", "--dedupe", TYPE_DEDUPE, "auto"},
    [SETTING_MAX_SIZE] = {PREFIX "MAX_SIZE", "--max-size", TYPE_SIZE, "5G"},
    [SETTING_JOBS] = {PREFIX "JOBS", "--jobs", TYPE_JOBS, NULL},
    [SETTING_IDLE_TIMEOUT] = {PREFIX "IDLE_TIMEOUT", "--idle-timeout", TYPE_DURATION, "600"},
    [SETTING_TIMEOUT] = {PREFIX "TIMEOUT", "--timeout", TYPE_DURATION, "600"},
    [SETTING_MAX_MEMORY] = {PREFIX "MAX_MEMORY", "--max-memory", TYPE_SIZE, "4G"},
    [SETTING_VALIDATE] = {PREFIX "VALIDATE", "--validate", TYPE_MODE, NULL},
    [SETTING_REMOTE] = {PREFIX "REMOTE", "--remote", TYPE_URL, NULL},
    [SETTING_REMOTE_TOKEN] = {PREFIX "REMOTE_TOKEN", NULL, TYPE_TEXT, NULL},
    [SETTING_REMOTE_READONLY] = {PREFIX "REMOTE_READONLY", "--remote-readonly", TYPE_SWITCH, "off"},
    [SETTING_REMOTE_CA_FILE] = {PREFIX "REMOTE_CA_FILE", "--remote-ca-file", TYPE_TEXT, NULL},
    [SETTING_QUEUE] = {PREFIX "QUEUE", "--queue", TYPE_QUEUE_URL, NULL},
    [SETTING_QUEUE_TOKEN] = {PREFIX "QUEUE_TOKEN", NULL, TYPE_TEXT, NULL},
    [SETTING_QUEUE_CA_FILE] = {PREFIX "QUEUE_CA_FILE", "--queue-ca-file", TYPE_TEXT, NULL},
    [SETTING_RECORD] = {PREFIX "RECORD", "--record", TYPE_TEXT, NULL},
    [SETTING_DISABLE] = {PREFIX "DISABLE", "--no-cache", TYPE_SWITCH, "off"},
    [SETTING_RECACHE] = {PREFIX "RECACHE", "--recache", TYPE_SWITCH, "off"},
    [SETTING_VERBOSE] = {PREFIX "VERBOSE", "--verbose", TYPE_SWITCH, "off"},
};

static bool parse_switch(const char *text, uint64_t *number)
{
    static const char *const off_then_on[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(off_then_on); i++) {
        *number = i % 2;
        if (text_equal_any_case(text, off_then_on[i]))
            return true;
    }
    return false;
}

static bool is_remote_url(const char *text)
{
#define SCHEME(scheme, kind) scheme,
    static const char *const schemes[] = {REMOTE_SCHEMES(SCHEME)};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        const char *rest = text_after(text, schemes[i]);
        if (rest != NULL)
            return rest[0] != '\0';
    }
    return false;
}

static bool is_queue_url(const char *text)
{
    return text_after(text, "redis") != NULL && is_remote_url(text);
}

/* Parses `text` into `number`. Returns null if the text is valid, or else what was expected. */
static const char *parse_value(enum value_type type, const char *text, uint64_t *number)
{
    switch (type) {
    case TYPE_TEXT:
        break;
    case TYPE_SIZE:
        return units_parse_size(text, number) ? NULL : "a size, such as 500M or 2 GiB";
    case TYPE_DURATION:
        return units_parse_duration(text, number) ? NULL : "a number of seconds above 0";
    case TYPE_JOBS:
        return text_to_number(text, 10, SETTINGS_MAX_JOBS, number) && *number > 0
                   ? NULL
                   : "a number from 1 to 1024";
    case TYPE_SWITCH:
        return parse_switch(text, number) ? NULL : "on or off";
    case TYPE_MODE:
        *number = text_equal(text, "strict");
        return *number || text_equal(text, "off") ? NULL : "strict or off";
    case TYPE_AUTO:
        *number = 1;
        return text_equal(text, "auto") || parse_switch(text, number) ? NULL : "auto or off";
    case TYPE_DEDUPE:
        *number = text_equal(text, "auto") ? DEDUPE_AUTO : DEDUPE_UNCHECKED;
        return text_equal(text, "auto") || text_equal(text, "unchecked") ||
                       parse_switch(text, number)
                   ? NULL
                   : "auto or off";
    case TYPE_URL:
        return is_remote_url(text) ? NULL : REMOTE_SCHEMES_IN_WORDS;
    case TYPE_QUEUE_URL:
        return is_queue_url(text) ? NULL : QUEUE_SCHEMES_IN_WORDS;
    }
    return NULL;
}

static void fail(struct settings *settings, const char *message)
{
    if (settings->error == NULL)
        settings->error = message;
}

static void assign(struct settings *settings, enum setting setting, const char *text,
                   enum setting_source source, const char *place)
{
    if (text == NULL || text[0] == '\0')
        return;
    struct arena *arena = &settings->arena;
    struct setting_value value = {.text = arena_text(arena, text), .source = source};
    const char *expected = parse_value(specs[setting].type, text, &value.number);
    if (expected == NULL)
        settings->values[setting] = value;
    else
        fail(settings, arena_printf(arena, "%s: '%s' is not %s", place,
                                    settings_redact_url(arena, text), expected));
}

bool setting_find(const char *name, enum setting *setting)
{
    for (*setting = SETTING_DIR; *setting < SETTING_COUNT; ++*setting) {
        const char *variable = specs[*setting].variable;
        if (text_equal(name, variable) || text_equal_any_case(name, variable + strlen(PREFIX)))
            return true;
    }
    return false;
}

static void note_mistyped(struct settings *settings, const char *place, const char *name)
{
    struct arena *arena = &settings->arena;
    const size_t skipped = text_after(name, PREFIX) != NULL ? 0 : strlen(PREFIX);
    struct strings names = {0};
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++)
        VEC_PUSH(arena, &names, specs[setting].variable + skipped);
    VEC_PUSH(arena, &settings->mistyped,
             arena_printf(arena, "%s: '%s' is not a setting%s", place, name,
                          suggest_nearest(arena, name, &names)));
}

/*
 * Returns whether the # at `mark` opens a comment. In "my #2 disk" and "my #dir/cache" it does not.
 */
static bool opens_comment(const char *value, const char *mark, bool is_free_text)
{
    if (!is_free_text)
        return true;
    const size_t word_size = strcspn(mark, " \t");
    if (mark == value)
        return word_size == strspn(mark, "#");
    return isblank((unsigned char)mark[-1]) && !isdigit((unsigned char)mark[1]) &&
           strcspn(mark, path_rules.separators) >= word_size;
}

/* Returns the value that `text` holds, without its quotes and its comment. */
static const char *config_value(struct arena *arena, enum value_type type, const char *text)
{
    for (const char *quote = text; text[0] == '"' && (quote = strchr(quote + 1, '"')) != NULL;) {
        const char next = quote[1 + strspn(quote + 1, " \t")];
        if (next == '\0' || next == '#')
            return arena_copy(arena, (struct slice){text + 1, (size_t)(quote - text - 1)}).data;
    }
    const char *end = text + strcspn(text, "#");
    const bool is_free_text = type == TYPE_TEXT || type == TYPE_URL || type == TYPE_QUEUE_URL;
    while (*end != '\0' && !opens_comment(text, end, is_free_text))
        end += 1 + strcspn(end + 1, "#");
    return arena_copy(arena, slice_trim((struct slice){text, (size_t)(end - text)})).data;
}

static void read_config_line(struct settings *settings, struct slice line, size_t number)
{
    struct arena *arena = &settings->arena;
    struct slice value = slice_trim(line);
    struct slice key;
    if (slice_starts_with(value, SLICE("#")) || !slice_split(&value, '=', &key))
        return;
    const char *place = arena_printf(arena, "%s:%zu", settings->config_path, number);
    const char *name = arena_copy(arena, slice_trim(key)).data;
    const char *text = arena_copy(arena, slice_trim(value)).data;

    enum setting setting;
    if (slice_contains(line, SLICE("\0")))
        fail(settings, arena_printf(arena, "%s: the file is not UTF-8 text", place));
    else if (!slice_contains(line, SLICE("=")))
        fail(settings, arena_printf(arena, "%s: expected name = value", place));
    else if (!setting_find(name, &setting))
        note_mistyped(settings, place, name);
    else
        assign(settings, setting, config_value(arena, specs[setting].type, text),
               SOURCE_CONFIG_FILE, place);
}

static void read_config_file(struct settings *settings)
{
    struct slice text;
    const int error = file_read(&settings->arena, settings->config_path, MAX_CONFIG_SIZE, &text);
    if (error == 0) {
        size_t number = 0;
        const char line_end = slice_contains(text, SLICE("\n")) ? '\n' : '\r';
        for (struct slice rest = slice_without_bom(text), line;
             slice_split(&rest, line_end, &line);)
            read_config_line(settings, line, ++number);
    } else if (stamp_kind(stamp_of_path(settings->config_path)) != FILE_ABSENT) {
        fail(settings, arena_printf(&settings->arena, "cannot read %s: %s", settings->config_path,
                                    strerror(error)));
    }
}

/*
 * Returns the path of `name` in the folder that `variable` names. If the variable is not set to an
 * absolute path, that folder is `fallback` in the home folder.
 */
static const char *user_path(struct arena *arena, const char *variable, const char *fallback,
                             const char *name)
{
    const char *folder = self_variable(variable);
    if (folder != NULL && path_root_size(folder) > 0)
        return path_resolve(arena, folder, name);
    const char *home = self_variable(path_rules.home_variable);
    if (home == NULL || home[0] == '\0')
        return NULL;
    return arena_printf(arena, "%s/%s/%s", home, fallback, name);
}

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++)
        assign(settings, setting, specs[setting].fallback, SOURCE_DEFAULT, "the default");
    settings->values[SETTING_DIR].text =
        user_path(&settings->arena, path_rules.cache_variable, path_rules.cache_folder, "shaderd");

    settings->config_path =
        user_path(&settings->arena, path_rules.config_variable, ".config", "shaderd/config");
    if (settings->config_path != NULL)
        read_config_file(settings);

    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        const char *variable = specs[setting].variable;
        assign(settings, setting, self_variable(variable), SOURCE_ENVIRONMENT, variable);
    }
}

void settings_close(struct settings *settings)
{
    arena_close(&settings->arena);
}

void settings_set(struct settings *settings, enum setting setting, const char *text)
{
    assign(settings, setting, text, SOURCE_FLAG, specs[setting].variable);
}

bool settings_take_flag(struct settings *settings, const struct strings *arguments, size_t *index)
{
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        const char *flag = specs[setting].flag;
        const char *rest = flag != NULL ? text_after(arguments->items[*index], flag) : NULL;
        if (rest == NULL || (rest[0] != '\0' && rest[0] != '='))
            continue;
        if (rest[0] == '=')
            assign(settings, setting, rest + 1, SOURCE_FLAG, flag);
        else if (specs[setting].type == TYPE_SWITCH)
            assign(settings, setting, "on", SOURCE_FLAG, flag);
        else if (*index + 1 < arguments->count)
            assign(settings, setting, arguments->items[++*index], SOURCE_FLAG, flag);
        else
            fail(settings, arena_printf(&settings->arena, "%s needs a value", flag));
        return true;
    }
    return false;
}

void settings_check_environment(struct settings *settings)
{
    const struct strings entries = self_environment(&settings->arena);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        if (text_after(entry, PREFIX) == NULL)
            continue;
        const char *name =
            arena_copy(&settings->arena, (struct slice){entry, strcspn(entry, "=")}).data;
        enum setting setting;
        if (!setting_find(name, &setting) && !text_equal(name, CALLERS_VARIABLE))
            note_mistyped(settings, "environment", name);
    }
}

const char *settings_text(const struct settings *settings, enum setting setting)
{
    return settings->values[setting].text;
}

uint64_t settings_number(const struct settings *settings, enum setting setting)
{
    return settings->values[setting].number;
}

bool settings_is_on(const struct settings *settings, enum setting setting)
{
    return settings->values[setting].number != 0;
}

bool settings_is_given(const struct settings *settings, enum setting setting)
{
    return settings->values[setting].source != SOURCE_DEFAULT;
}

const char *settings_folder(struct settings *settings)
{
    const char **folder = &settings->values[SETTING_DIR].text;
    const char *home = self_variable(path_rules.home_variable);
    if (*folder == NULL || ((*folder)[0] == '/' && path_rules.separators[1] == '\0'))
        return *folder;
    /* Expand a leading ~ here, because no shell does so for a value from the config file. */
    if (text_after(*folder, "~/") != NULL && home != NULL)
        *folder = path_resolve(&settings->arena, home, *folder + 2);
    *folder = path_resolve(&settings->arena, file_working_folder(&settings->arena), *folder);
    return *folder;
}

const char *setting_variable(enum setting setting)
{
    return specs[setting].variable;
}

const char *setting_flag(enum setting setting)
{
    return specs[setting].flag;
}

const char *settings_queue_limitation(const struct settings *settings)
{
    const char *url = settings_text(settings, SETTING_QUEUE);
    if (url == NULL)
        return NULL;
    if (!HAS_REDIS)
        return HAS_TEAM_CACHE ? "Redis is not supported on Windows" : NO_TEAM_CACHE_MESSAGE;
    return !HAS_REDIS_TLS && text_after(url, "rediss://") != NULL ? NO_REDIS_TLS_MESSAGE : NULL;
}

const char *settings_redact_url(struct arena *arena, const char *url)
{
    const char *authority = strstr(url, "://");
    const char *at = strrchr(url, '@');
    if (authority == NULL || at == NULL || at < authority)
        return url;
    return arena_printf(arena, "%.*s://***%s", (int)(authority - url), url, at);
}
