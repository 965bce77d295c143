/* The commands that ask the daemon for a report, and print it. */
#include "client/commands.h"
#include "client/compilers/compilers.h"
#include "client/reports/causes.h"
#include "client/reports/query.h"
#include "client/reports/render.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROWS = 20 };

static bool is_bad_news(enum query_kind kind, const json_t *report)
{
    const bool needs_store = kind == QUERY_VERIFY || kind == QUERY_GC || kind == QUERY_CLEAR;
    return json_get_count(report, "damaged") > 0 || json_get_flag(report, "database_damaged") ||
           (needs_store && json_get_text(report, "store_problem") != NULL) ||
           (kind == QUERY_TOOLCHAIN && !json_get_flag(report, "usable"));
}

static json_t *report_no_daemon(const struct setup *setup)
{
    json_t *report = json_object();
    json_put_flag(report, "running", false);
    json_put_text(report, "pid", NULL);
    json_put_text(report, "dir", setup->folder);
    json_put_array(report, "jobs");
    return report;
}

/* Returns the report. If there is none, prints why and returns null. */
static json_t *fetch(const struct setup *setup, enum query_kind kind, uint32_t rows)
{
    if (setup->folder == NULL && kind != QUERY_TOOLCHAIN) {
        cli_fail(EXIT_FAILURE, "there is no home folder for the cache: set SHADERD_DIR");
        return NULL;
    }
    int error = 0;
    json_t *report = query_daemon(setup, kind, rows, &error);
    const bool has_answered = report != NULL;
    if (!has_answered && (kind == QUERY_STATUS || kind == QUERY_STOP) && query_found_none(error))
        report = report_no_daemon(setup);
    if (report == NULL) {
        cli_fail(EXIT_FAILURE, "cannot reach a daemon for %s: %s",
                 setup->folder != NULL ? setup->folder : "this user",
                 error == ETIMEDOUT ? "it has hung" : strerror(error));
    } else if (kind == QUERY_STOP) {
        json_put_flag(report, "stopped", has_answered);
        json_put_flag(report, "running", false);
    }
    return report;
}

static int ask(const struct cli *cli, const struct setup *setup, enum query_kind kind,
               render_fn *render)
{
    json_t *report = fetch(setup, kind, 0);
    if (report == NULL)
        return EXIT_FAILURE;
    render_report(report, render, cli_has(cli, "--json"));
    const int status = is_bad_news(kind, report) ? EXIT_FAILURE : EXIT_SUCCESS;
    json_decref(report);
    return status;
}

/* With --json, -n limits the number of rows. Otherwise it limits the number of causes printed. */
static int ask_for_list(const struct cli *cli, const struct setup *setup, enum query_kind kind,
                        causes_print_fn *print)
{
    uint64_t count = DEFAULT_ROWS;
    if (cli_has(cli, "-n") && !text_to_number(cli_value(cli, "-n"), 10, CAUSES_ROW_COUNT, &count))
        return cli_fail(CLI_EXIT_USAGE, "-n takes a number up to %d", CAUSES_ROW_COUNT);
    const bool as_json = cli_has(cli, "--json");
    json_t *report = fetch(setup, kind, as_json ? (uint32_t)count : CAUSES_ROW_COUNT);
    if (report == NULL)
        return EXIT_FAILURE;
    if (as_json)
        render_report(report, NULL, true);
    else
        print(report, (size_t)count);
    json_decref(report);
    return EXIT_SUCCESS;
}

static int run_stats(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, cli_has(cli, "--zero") ? QUERY_ZERO_STATS : QUERY_STATS, render_stats);
}

static int run_failures(const struct cli *cli, struct setup *setup)
{
    return ask_for_list(cli, setup, QUERY_FAILURES, causes_print_failures);
}

static int run_explain(const struct cli *cli, struct setup *setup)
{
    return ask_for_list(cli, setup, QUERY_EXPLAIN, causes_print_misses);
}

static int run_toolchain(const struct cli *cli, struct setup *setup)
{
    const char *setting = settings_text(&setup->settings, SETTING_TOOLCHAIN);
    const char *name = compilers_for_name(setting) != setup->compiler ? setting : NULL;
    if (cli->operands.count > 0)
        name = cli->operands.items[0];
    const char *problem = name != NULL ? setup_choose(setup, compilers_for_name(name), name) : NULL;
    if (problem != NULL)
        return cli_fail(EXIT_FAILURE, "%s", problem);
    return ask(cli, setup, QUERY_TOOLCHAIN, render_toolchain);
}

static int run_status(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, QUERY_STATUS, render_status);
}

static int run_stop(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, QUERY_STOP, render_stop);
}

static int run_gc(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, QUERY_GC, render_cleanup);
}

static int run_clear(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, QUERY_CLEAR, render_cleanup);
}

static int run_verify(const struct cli *cli, struct setup *setup)
{
    return ask(cli, setup, QUERY_VERIFY, render_verify);
}

static const struct cli_option plain_options[] = {OPTION_JSON, OPTIONS_END};
static const struct cli_option list_options[] = {
    {"-n", "COUNT", "how many causes to show, or rows with --json; 20 by default"},
    OPTION_JSON,
    OPTIONS_END};
static const struct cli_option stats_options[] = {
    {"--zero", NULL, "set the counters to zero"}, OPTION_JSON, OPTIONS_END};

const struct command command_stats = {
    .name = "stats",
    .brief = "hit rate, time saved and size",
    .syntax = {.usage = "shaderd-client stats [--zero]",
               .summary = "Prints the hit rate, the time saved, the cache's size, and why "
                          "requests\nwere not cached.",
               .options = stats_options,
               .examples = "  shaderd-client stats --zero && make && shaderd-client stats\n"},
    .run = run_stats,
};

const struct command command_failures = {
    .name = "failures",
    .brief = "compile errors, crashes and limits that were hit",
    .syntax = {.usage = "shaderd-client failures [-n COUNT]",
               .summary =
                   "Lists the latest failures: what, when, how often, the message, and "
                   "the\ncommand that repeats each. A message that several share is printed once.",
               .options = list_options,
               .examples = "  shaderd-client failures -n 1\n"},
    .run = run_failures,
};

const struct command command_explain = {
    .name = "explain",
    .brief = "why recent requests missed",
    .syntax = {.usage = "shaderd-client explain [-n COUNT]",
               .summary =
                   "Says, for the latest misses, which file, define, flag or toolchain changed.\n"
                   "A cause that several misses share is printed once, with their number.",
               .options = list_options,
               .examples = "  shaderd-client explain -n 5\n"},
    .run = run_explain,
};

const struct command command_toolchain = {
    .name = "toolchain",
    .brief = "the toolchain in use, and whether it runs resident",
    .syntax = {.usage = "shaderd-client toolchain [COMPILER]",
               .summary =
                   "Names the toolchain in use, why, its files and identity, and how it is run.",
               .options = plain_options,
               .examples =
                   "  shaderd-client toolchain\n  shaderd-client toolchain glslangValidator\n",
               .max_operands = 1},
    .run = run_toolchain,
};

const struct command command_status = {
    .name = "status",
    .brief = "the daemon, its running jobs, team caches and queues",
    .syntax = {.usage = "shaderd-client status",
               .summary =
                   "Shows the daemon's pid, running jobs, team caches and queues. It starts none.",
               .options = plain_options,
               .examples = "  shaderd-client status --json\n"},
    .run = run_status,
};

const struct command command_stop = {
    .name = "stop",
    .brief = "finish the work and uploads, and end the daemon",
    .syntax = {.usage = "shaderd-client stop",
               .summary =
                   "Ends the daemon, and waits until it has finished its work and its uploads.\n"
                   "It gives up on a team cache that has taken no upload for 5 s.",
               .options = plain_options,
               .examples = "  make; shaderd-client stop\n"},
    .run = run_stop,
};

const struct command command_gc = {
    .name = "gc",
    .brief = "evict down to the size limit now",
    .syntax = {.usage = "shaderd-client gc",
               .summary = "Evicts the least recently used entries down to the size limit, and "
                          "returns\nfree space to the disk.",
               .options = plain_options,
               .examples = "  shaderd-client gc --max-size 500M\n"},
    .run = run_gc,
};

const struct command command_clear = {
    .name = "clear",
    .brief = "empty the cache",
    .syntax = {.usage = "shaderd-client clear",
               .summary = "Removes every entry and failure record. The counters stay.",
               .options = plain_options,
               .examples = "  shaderd-client clear\n"},
    .run = run_clear,
};

const struct command command_verify = {
    .name = "verify",
    .brief = "check every entry, and remove damaged ones",
    .syntax = {.usage = "shaderd-client verify",
               .summary = "Checks the database and every entry, and removes what is "
                          "damaged.\nExits with 1 if it found damage.",
               .options = plain_options,
               .examples = "  shaderd-client verify\n"},
    .run = run_verify,
};
