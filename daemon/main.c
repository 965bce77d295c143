/*
 * The entry point of shaderd. The program runs as the daemon (started by hand, by systemd or by a
 * client), as the team server, or as a helper for the queue.
 */
#include "build_config.h"
#include "daemon/inheritance.h"
#include "daemon/lifecycle.h"
#include "daemon/queue/helper.h"
#include "daemon/server/server.h"
#include "daemon/system.h"
#include "proto/base/path.h"
#include "proto/platform/clock.h"
#include "proto/platform/endpoint.h"
#include "proto/platform/log.h"
#include "proto/program/cli.h"
#include "proto/remote_schemes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCK_RETRY_MS = 100 };

static const struct cli_option options[] = {
    {"--listen", "HOST:PORT", "be a team server"},
    {"--read-token-file", "FILE", "tokens that may read, one per line"},
    {"--write-token-file", "FILE", "tokens that may read and write"},
    {"--tls-cert", "FILE", "serve HTTPS with this PEM certificate chain"},
    {"--tls-key", "FILE", "and this PEM key"},
    {"--serve-queue", "URL", "compile other machines' misses, from this Redis"},
    {"--helper", NULL, "the same, from the Redis that SHADERD_QUEUE names"},
    {"--serve-toolchain", "NAME", "with this toolchain too; may be repeated"},
    {"--version", NULL, "print the version"},
    {"--detached", NULL, NULL},
    {"--private", NULL, NULL},
    {NULL, NULL, NULL},
};

static const struct cli_syntax syntax = {
    .usage = "shaderd [OPTIONS] [SETTINGS]",
    .summary = "Runs the daemon in the foreground; clients start one when they need it.\n"
               "With --listen, serves a team's cache over HTTP instead.\n"
               "With --serve-queue or --helper, lends this machine's cores to a team.\n"
               "Settings are flags such as --dir, --max-size and --jobs: see shaderd-client(1).",
    .options = options,
    .examples = "  shaderd --jobs 4\n"
                "  shaderd --listen 0.0.0.0:7878 --max-size 50G \\\n"
                "      --read-token-file read.token --write-token-file write.token\n"
                "  shaderd --serve-queue redis://queue.example.com:6379\n",
};

static int run_for_client(struct settings *settings, bool is_private)
{
    const char *folder = settings_folder(settings);
    struct handle handed[2];
    if ((!is_private && folder == NULL) || !process_take_over(handed, is_private ? 1 : 2))
        return cli_fail(CLI_EXIT_USAGE, "that option is for clients that start the daemon");

    if (is_private)
        return lifecycle_run(&(struct daemon_config){.client = handed[0]}, settings);
    log_to_file(path_resolve(&settings->arena, folder, "log"));
    return lifecycle_run(
        &(struct daemon_config){
            .folder = folder, .socket = handed[0], .lock = handed[1], .is_replaceable = true},
        settings);
}

static int run_in_foreground(struct settings *settings)
{
    const struct handle passed = system_take_socket();
    const bool is_activated = handle_is_open(passed);
    struct daemon_config config = {
        .folder = settings_folder(settings),
        .socket = passed,
        .is_activated = is_activated,
        .stays_when_idle = !is_activated && !settings_is_given(settings, SETTING_IDLE_TIMEOUT),
        .shares_team_settings = true,
    };
    if (config.folder == NULL)
        return cli_fail(EXIT_FAILURE, "there is no home folder for the cache: set SHADERD_DIR");
    /*
     * Under socket activation, wait for the lock. systemd has taken the socket from any daemon that
     * holds the lock, so that daemon will become idle and exit.
     */
    int error = 0;
    while ((error = endpoint_lock(config.folder, &config.lock)) == EAGAIN && is_activated)
        clock_sleep_ms(LOCK_RETRY_MS);
    if (error == EAGAIN)
        return cli_fail(EXIT_FAILURE, "a daemon already serves %s; 'shaderd-client stop' ends it",
                        config.folder);
    if (error != 0)
        return cli_fail(EXIT_FAILURE, "cannot use %s: %s", config.folder, strerror(error));
    error = is_activated ? 0 : endpoint_listen(config.folder, &config.socket);
    if (error != 0)
        return cli_fail(EXIT_FAILURE, "cannot listen in %s: %s", config.folder, strerror(error));
    return lifecycle_run(&config, settings);
}

/*
 * Runs as a helper for the queue. --serve-queue takes the URL as an argument. --helper takes it
 * from the settings instead, because other users could read a password in a process's arguments.
 */
static int run_helper(const struct cli *cli, struct settings *settings)
{
    const char *url = cli_value(cli, "--serve-queue");
    const char *option = url != NULL ? "--serve-queue" : "--helper";
    for (size_t i = 0; i < cli->given.count; i++) {
        const char *name = cli->given.items[i].name;
        if (!text_equal(name, option) && !text_equal(name, "--serve-toolchain"))
            return cli_fail(CLI_EXIT_USAGE, "%s does not go with %s", name, option);
    }
    if (url != NULL) {
        settings_set(settings, SETTING_QUEUE, url);
        if (settings->error != NULL)
            return cli_fail(CLI_EXIT_USAGE, "--serve-queue: '%s' is not " QUEUE_SCHEMES_IN_WORDS,
                            settings_redact_url(&settings->arena, url));
    } else if (settings_text(settings, SETTING_QUEUE) == NULL) {
        return cli_fail(CLI_EXIT_USAGE, "--helper needs the queue's URL: set SHADERD_QUEUE");
    }
    const char *limitation = settings_queue_limitation(settings);
#if HAS_REDIS
    if (limitation == NULL) {
        const struct strings toolchains = cli_values(cli, &settings->arena, "--serve-toolchain");
        return helper_run(&toolchains, settings);
    }
#endif
    return cli_fail(CLI_EXIT_USAGE, "%s: %s", option, limitation);
}

static int run(const struct cli *cli, struct settings *settings, char **argv)
{
    if (cli_has(cli, "--detached")) {
        inheritance_shed_limits();
        inheritance_shed_environment(argv);
    }
    system_init();
    if (cli_has(cli, "--detached") || cli_has(cli, "--private"))
        return run_for_client(settings, cli_has(cli, "--private"));
    if (settings->error != NULL)
        return cli_fail(CLI_EXIT_USAGE, "%s", settings->error);
    log_to_stderr();
    settings_check_environment(settings);
    for (size_t i = 0; i < settings->mistyped.count; i++)
        log_printf("%s", settings->mistyped.items[i]);

    if (cli_has(cli, "--serve-queue") || cli_has(cli, "--helper"))
        return run_helper(cli, settings);
    if (cli_has(cli, "--serve-toolchain"))
        return cli_fail(CLI_EXIT_USAGE, "--serve-toolchain needs --serve-queue or --helper");
    if (settings_queue_limitation(settings) != NULL)
        log_printf("the queue is not used: %s", settings_queue_limitation(settings));
    const struct server_options server = {
        .address = cli_value(cli, "--listen"),
        .read_token_file = cli_value(cli, "--read-token-file"),
        .write_token_file = cli_value(cli, "--write-token-file"),
        .tls_certificate_file = cli_value(cli, "--tls-cert"),
        .tls_key_file = cli_value(cli, "--tls-key"),
    };
    if (server.address != NULL)
#if HAS_TEAM_CACHE
        return server_run(&server, settings);
#else
        return cli_fail(CLI_EXIT_USAGE, "--listen: " NO_TEAM_CACHE_MESSAGE);
#endif
    if (cli->given.count > 0)
        return cli_fail(CLI_EXIT_USAGE, "%s needs --listen", cli->given.items[0].name);
    return run_in_foreground(settings);
}

int main(int argc, char **argv)
{
    struct settings settings;
    settings_init(&settings);
    const struct strings arguments = strings_of_arguments(argc, argv);
    struct cli cli;
    const char *problem = cli_parse(&cli, &syntax, &settings, &arguments);
    int status = EXIT_SUCCESS;
    if (problem != NULL)
        status = cli_fail(CLI_EXIT_USAGE, "%s", problem);
    else if (cli.wants_help)
        cli_print_help(&syntax);
    else if (cli_has(&cli, "--version"))
        puts("shaderd " VERSION);
    else
        status = run(&cli, &settings, argv);
    settings_close(&settings);
    return status;
}
