/* Implements `shaderd-client config`. */
#include "client/commands.h"
#include "client/reports/query.h"
#include "client/reports/render.h"
#include "proto/base/units.h"
#include "proto/platform/resources.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const source_names[] = {
    [SOURCE_DEFAULT] = "default",
    [SOURCE_CONFIG_FILE] = "config file",
    [SOURCE_ENVIRONMENT] = "environment",
    [SOURCE_FLAG] = "flag",
};

static const char *shown_value(struct arena *arena, const struct settings *settings,
                               enum setting setting)
{
    const char *text = settings_text(settings, setting);
    if (setting == SETTING_JOBS && text == NULL)
        return arena_printf(arena, "%zu", cpus_available());
    if (setting == SETTING_VALIDATE && text == NULL)
        return "off, but strict in build MANIFEST";
    if ((setting == SETTING_REMOTE_TOKEN || setting == SETTING_QUEUE_TOKEN) && text != NULL)
        return "(hidden)";
    const bool is_url = setting == SETTING_REMOTE || setting == SETTING_QUEUE;
    return is_url && text != NULL ? settings_redact_url(arena, text) : text;
}

/*
 * A running daemon keeps some settings from the last client that set them. Returns the daemon's
 * value of such a setting, or null if it equals this client's.
 */
static const char *daemon_value(struct arena *arena, const struct settings *settings,
                                enum setting setting, const json_t *status)
{
    const uint64_t ours = settings_number(settings, setting);
    const uint64_t jobs = json_get_count(status, "job_limit");
    const uint64_t size = json_get_count(status, "max_size");
    const uint64_t idle_ms = json_get_count(status, "idle_timeout_ms");
    if (status != NULL && setting == SETTING_JOBS && jobs != (ours > 0 ? ours : cpus_available()))
        return arena_printf(arena, "%" PRIu64, jobs);
    if (status != NULL && setting == SETTING_MAX_SIZE && size != ours)
        return units_size(arena, size);
    if (status != NULL && setting == SETTING_IDLE_TIMEOUT && idle_ms != ours)
        return units_duration(arena, idle_ms);
    return NULL;
}

static void render_config(struct arena *arena, const json_t *report)
{
    (void)arena;
    const json_t *settings = json_object_get(report, "settings");
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        const json_t *row = json_object_get(settings, setting_variable(setting));
        const char *value = json_get_text(row, "value");
        printf("%-24s %s  (%s)", setting_variable(setting), value != NULL ? value : "none",
               json_get_text(row, "source"));
        if (json_get_text(row, "daemon_value") != NULL)
            printf("; the running daemon has %s, until a build sets this",
                   json_get_text(row, "daemon_value"));
        putchar('\n');
    }
    if (json_get_text(report, "config_file") != NULL)
        printf("The config file is %s\n", json_get_text(report, "config_file"));
}

static int run(const struct cli *cli, struct setup *setup)
{
    struct settings *settings = &setup->settings;
    int error = 0;
    json_t *status = query_daemon(setup, QUERY_STATUS, 0, &error);
    json_t *report = json_object();
    json_put_text(report, "config_file", settings->config_path);
    json_t *rows = json_put_object(report, "settings");
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        json_t *row = json_put_object(rows, setting_variable(setting));
        json_put_text(row, "value", shown_value(&settings->arena, settings, setting));
        json_put_text(row, "source", source_names[settings->values[setting].source]);
        json_put_text(row, "daemon_value",
                      daemon_value(&settings->arena, settings, setting, status));
    }
    render_report(report, render_config, cli_has(cli, "--json"));
    json_decref(report);
    json_decref(status);
    return EXIT_SUCCESS;
}

static const struct cli_option options[] = {OPTION_JSON, OPTIONS_END};

const struct command command_config = {
    .name = "config",
    .brief = "the settings, and where each came from",
    .syntax = {.usage = "shaderd-client config",
               .summary =
                   "Lists the settings, where each came from, and where a running daemon differs.",
               .options = options,
               .examples =
                   "  shaderd-client config\n  SHADERD_JOBS=4 shaderd-client config --json\n"},
    .run = run,
};
