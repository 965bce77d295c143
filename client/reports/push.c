/* `shaderd-client push` has the daemon upload its cache page by page, and shows the progress. */
#include "client/commands.h"
#include "client/reports/query.h"
#include "client/reports/render.h"
#include "client/sets/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_OLD_ENTRIES = 3 };

struct push_totals {
    uint64_t total;
    uint64_t uploaded;
    uint64_t present;
    uint64_t evicted;
    uint64_t without_remote_key;
    const char *problem; /* why the push ended early, or null */
};

/*
 * Adds one page's report to the totals. Returns where the next page begins, or 0 after the last
 * page.
 */
static uint32_t add_page(struct push_totals *totals, struct progress *progress, const json_t *page)
{
    const uint64_t uploaded = json_get_count(page, "uploaded");
    const uint64_t present = json_get_count(page, "present");
    const uint64_t evicted = json_get_count(page, "evicted");
    const char *problem = json_get_text(page, "problem");
    totals->uploaded += uploaded;
    totals->present += present;
    totals->evicted += evicted;
    totals->without_remote_key += json_get_count(page, "without_remote_key");
    /* A build that runs at the same time may add entries, so the total can grow. */
    totals->total = MAX_OF(totals->total + json_get_count(page, "total"),
                           totals->uploaded + totals->present + totals->evicted +
                               json_get_count(page, "failed"));
    totals->problem = problem != NULL ? arena_text(&progress->arena, problem) : NULL;
    progress->total = (size_t)totals->total;
    for (uint64_t i = 0; i < uploaded + present + evicted; i++)
        progress_count(progress, i < present, false);
    return problem == NULL ? (uint32_t)json_get_count(page, "next") : 0;
}

static struct push_totals push_pages(const struct setup *setup, struct progress *progress)
{
    struct push_totals totals = {0};
    uint32_t position = 0;
    do {
        int error = 0;
        json_t *page = query_daemon(setup, QUERY_PUSH, position, &error);
        if (page == NULL) {
            totals.problem =
                arena_printf(&progress->arena, "cannot reach a daemon for %s: %s", setup->folder,
                             error == ETIMEDOUT ? "it has hung" : strerror(error));
            break;
        }
        position = add_page(&totals, progress, page);
        json_decref(page);
    } while (position != 0);
    return totals;
}

static int print_outcome(const struct push_totals *totals, bool wants_json)
{
    const uint64_t not_sent = totals->problem != NULL ? totals->total - totals->uploaded -
                                                            totals->present - totals->evicted
                                                      : 0;
    if (wants_json) {
        json_t *report = json_object();
        json_put_count(report, "uploaded", totals->uploaded);
        json_put_count(report, "present", totals->present);
        json_put_count(report, "not_sent", not_sent);
        json_put_count(report, "without_remote_key", totals->without_remote_key);
        json_put_text(report, "problem", totals->problem);
        render_report(report, NULL, true);
        json_decref(report);
    } else if (totals->problem == NULL || totals->total > 0) {
        printf("%" PRIu64 " uploaded, %" PRIu64 " already there, %" PRIu64 " not sent\n",
               totals->uploaded, totals->present, not_sent + totals->without_remote_key);
    }
    if (totals->problem != NULL)
        return cli_fail(EXIT_FAILURE, "%s", totals->problem);
    if (totals->without_remote_key > 0)
        return cli_fail(EXIT_OLD_ENTRIES,
                        "results that an older shaderd stored (%" PRIu64 ") can be sent only "
                        "after their next hit: build once more, or run 'shaderd-client clear'",
                        totals->without_remote_key);
    return EXIT_SUCCESS;
}

static int run_push(const struct cli *cli, struct setup *setup)
{
    if (setup->folder == NULL)
        return cli_fail(EXIT_FAILURE, "there is no home folder for the cache: set SHADERD_DIR");
    struct progress progress;
    progress_init(&progress, false);
    const struct push_totals totals = push_pages(setup, &progress);
    progress_print_diagnostics(&progress, "result");
    const int status = print_outcome(&totals, cli_has(cli, "--json"));
    progress_close(&progress);
    return status;
}

static const struct cli_option options[] = {OPTION_JSON, OPTIONS_END};

const struct command command_push = {
    .name = "push",
    .brief = "upload the results that the team cache lacks",
    .syntax = {.usage = "shaderd-client push",
               .summary = "Uploads every local result that the team cache lacks. Exits with 1 if "
                          "some\ncould not be sent, and with 3 if only those of an older shaderd "
                          "are left.",
               .options = options,
               .examples = "  shaderd-client push --remote https://cache.example.com:7878\n"},
    .run = run_push,
};
