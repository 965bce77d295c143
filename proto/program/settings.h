/* Reads the settings. A flag overrides the environment, which overrides the config file. */
#pragma once

#include "proto/base/arena.h"

enum { SETTINGS_MAX_JOBS = 1024 };

enum setting {
    SETTING_DIR,
    SETTING_TOOLCHAIN,
    SETTING_RESIDENT,
    SETTING_DEDUPE,
    SETTING_MAX_SIZE,
    SETTING_JOBS,
    SETTING_IDLE_TIMEOUT,
    SETTING_TIMEOUT,
    SETTING_MAX_MEMORY,
    SETTING_VALIDATE,
    SETTING_REMOTE,
    SETTING_REMOTE_TOKEN,
    SETTING_REMOTE_READONLY,
    SETTING_REMOTE_CA_FILE,
    SETTING_QUEUE,
    SETTING_QUEUE_TOKEN,
    SETTING_QUEUE_CA_FILE,
    SETTING_RECORD,
    SETTING_DISABLE,
    SETTING_RECACHE,
    SETTING_VERBOSE,
    SETTING_COUNT,
};

/*
 * The values of SETTING_DEDUPE. `unchecked` is for tests. It turns off the self-check, and keeps
 * deduplicating even when that costs more time than it saves.
 */
enum dedupe_mode { DEDUPE_OFF, DEDUPE_AUTO, DEDUPE_UNCHECKED };

enum setting_source { SOURCE_DEFAULT, SOURCE_CONFIG_FILE, SOURCE_ENVIRONMENT, SOURCE_FLAG };

struct settings {
    struct arena arena;
    struct setting_value {
        const char *text; /* null if the setting has no value */
        uint64_t number;  /* bytes, milliseconds or a count; 1 for "on" and for "strict" */
        enum setting_source source;
    } values[SETTING_COUNT];
    const char *config_path; /* null without a home folder */
    struct strings mistyped; /* a message for each unknown name in the config file */
    const char *error;       /* a message about the first value that was not valid, or null */
};

/* Reads the config file and the environment. Check `error` afterwards. */
void settings_init(struct settings *settings);
void settings_close(struct settings *settings);

/*
 * If the argument at `*index` is a setting's flag, such as --max-size=1G or --max-size 1G, applies
 * it and leaves `*index` on its last word. Check `error` afterwards.
 */
bool settings_take_flag(struct settings *settings, const struct strings *arguments, size_t *index);

/* Sets a value as a flag does. Check `error` afterwards. */
void settings_set(struct settings *settings, enum setting setting, const char *text);

/* Adds a message to `mistyped` for each SHADERD_ environment variable that is not a setting. */
void settings_check_environment(struct settings *settings);

const char *settings_text(const struct settings *settings, enum setting setting);
uint64_t settings_number(const struct settings *settings, enum setting setting);
bool settings_is_on(const struct settings *settings, enum setting setting);

/* Returns whether the setting's value came from anywhere but the default. */
bool settings_is_given(const struct settings *settings, enum setting setting);

/* Returns the cache folder as an absolute path, or null if there is no home folder to put it in. */
const char *settings_folder(struct settings *settings);

const char *setting_variable(enum setting setting); /* such as SHADERD_MAX_SIZE */
const char *setting_flag(enum setting setting);     /* such as --max-size; null for a secret */

/* Finds a setting by its variable, or by its name in the config file, such as max_size. */
bool setting_find(const char *name, enum setting *setting);

/*
 * Returns why this build of shaderd cannot use the configured queue. Returns null if it can, or if
 * no queue is configured.
 */
const char *settings_queue_limitation(const struct settings *settings);

/* Replaces the user name and password in a URL, for logs and reports. */
const char *settings_redact_url(struct arena *arena, const char *url);

/*
 * A client sets this variable for the compilers that it runs, so that a client that such a compiler
 * starts knows that it is nested. The variable is not a setting.
 */
#define CALLERS_VARIABLE "SHADERD_CALLERS"
