/* Settings. A flag beats the environment, which beats the config file. */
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

/* The numbers of SETTING_DEDUPE. `unchecked` never samples and never backs off, and is for tests.
 */
enum dedupe_mode { DEDUPE_OFF, DEDUPE_AUTO, DEDUPE_UNCHECKED };

enum setting_source { SOURCE_DEFAULT, SOURCE_CONFIG_FILE, SOURCE_ENVIRONMENT, SOURCE_FLAG };

struct settings {
    struct arena arena;
    struct setting_value {
        const char *text; /* null if it has no value */
        uint64_t number;  /* bytes, milliseconds, a count, or 1 for on and strict */
        enum setting_source source;
    } values[SETTING_COUNT];
    const char *config_path; /* null without a home folder */
    struct strings mistyped; /* a message for each name in the config file that is no setting */
    const char *error;       /* the first value that is not valid, and why; or null */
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

/* Adds to `mistyped` the environment variables that look like ours and are not. */
void settings_check_environment(struct settings *settings);

const char *settings_text(const struct settings *settings, enum setting setting);
uint64_t settings_number(const struct settings *settings, enum setting setting);
bool settings_is_on(const struct settings *settings, enum setting setting);

/* Whether anything but the default gave it its value. */
bool settings_is_given(const struct settings *settings, enum setting setting);

/* The cache folder, as an absolute path; null if there is no home to put it in. */
const char *settings_folder(struct settings *settings);

const char *setting_variable(enum setting setting); /* SHADERD_MAX_SIZE */
const char *setting_flag(enum setting setting);     /* --max-size; null for a secret */

/* Finds a setting by its variable, or by its name in the config file: max_size. */
bool setting_find(const char *name, enum setting *setting);

/* Why this build cannot use the queue that is set; null if it can, or if none is. */
const char *settings_queue_limitation(const struct settings *settings);

/* Replaces the user name and password in a URL, for logs and reports. */
const char *settings_redact_url(struct arena *arena, const char *url);

/* Set by a client for the compilers it runs; no setting. */
#define CALLERS_VARIABLE "SHADERD_CALLERS"
