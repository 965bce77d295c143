#include "client/reports/render.h"

#include "proto/base/mem.h"
#include "proto/base/units.h"
#include "proto/platform/clock.h"

#include <inttypes.h>
#include <stdio.h>

void render_report(const json_t *report, render_fn *render, bool as_json)
{
    struct arena arena = {0};
    if (as_json) {
        struct buf text = {0};
        json_write(&text, report);
        fputs(arena_take(&arena, &text).data, stdout);
    } else {
        render(&arena, report);
    }
    arena_close(&arena);
}

void render_indented(int indent, const char *text)
{
    for (struct slice rest = slice_of(text), line; slice_split(&rest, '\n', &line);)
        printf("%*s%.*s\n", indent, "", SLICE_FORMAT(line));
}

const char *render_text(const json_t *report, const char *key)
{
    const char *text = json_get_text(report, key);
    return text != NULL ? text : "";
}

static const char *size_of(struct arena *arena, const json_t *report, const char *key)
{
    return units_size(arena, json_get_count(report, key));
}

const char *render_age(struct arena *arena, const json_t *report, const char *key)
{
    const uint64_t now_ms = clock_wall_ms();
    return units_duration(arena, now_ms - MIN_OF(now_ms, json_get_count(report, key)));
}

static void print_count(const char *label, const json_t *report, const char *key)
{
    printf("%-22s %8" PRIu64 "\n", label, json_get_count(report, key));
}

static void print_count_if_any(const char *label, const json_t *report, const char *key)
{
    if (json_get_count(report, key) > 0)
        print_count(label, report, key);
}

static void print_causes(const json_t *report, const char *key)
{
    json_t *causes = json_object_get(report, key);
    for (void *at = json_object_iter(causes); at != NULL; at = json_object_iter_next(causes, at))
        printf("%31" PRIu64 "  %s\n", json_get_count(causes, json_object_iter_key(at)),
               json_object_iter_key(at));
}

static void print_store_problem(const json_t *report)
{
    if (json_get_text(report, "store_problem") != NULL)
        printf("Nothing is being cached: %s\n", render_text(report, "store_problem"));
}

void render_stats(struct arena *arena, const json_t *report)
{
    print_count("Requests", report, "requests");
    printf("%-22s %8" PRIu64 "  %.1f%%\n", "  Hits", json_get_count(report, "hits"),
           100 * json_get_real(report, "hit_rate"));
    print_count_if_any("    of failures", report, "failure_hits");
    print_count_if_any("    from the team", report, "remote_hits");
    print_count("  Joined in flight", report, "joined");
    print_count_if_any("  Of both, deduplicated", report, "deduplicated");
    print_count("  Misses", report, "misses");
    print_count_if_any("    optimizer skipped", report, "optimizer_skips");
    print_count_if_any("    in a fork server", report, "forked");
    print_count_if_any("    by helpers", report, "queue_compiles");
    print_count("  Not cacheable", report, "passthrough");
    print_causes(report, "passthrough_reasons");
    print_count_if_any("Failures", report, "failures");
    print_count_if_any("Not validated", report, "not_validated");
    print_count_if_any("Not stored", report, "not_stored");
    print_count_if_any("Reads denied (403)", report, "remote_denied");
    print_count_if_any("Uploads", report, "remote_uploads");
    print_count_if_any("Remote errors", report, "remote_errors");
    print_causes(report, "remote_error_causes");
    print_count_if_any("Sent to the queue", report, "queue_sent");
    print_count_if_any("  done", report, "queue_compiles");
    print_count_if_any("  taken back", report, "queue_taken_back");
    print_count_if_any("  checked here", report, "queue_checked");
    print_count_if_any("  found to differ", report, "queue_mismatches");
    print_count_if_any("Queue errors", report, "queue_errors");
    print_causes(report, "queue_error_causes");
    printf("Time saved: %s of CPU time, against running the plain compiler for each request.\n"
           "Time compiling: %s. Counted over the last %s.\n",
           units_duration(arena, json_get_count(report, "saved_microseconds") / 1000),
           units_duration(arena, json_get_count(report, "compile_microseconds") / 1000),
           render_age(arena, report, "since_ms"));
    printf("Cache: %" PRIu64 " result%s, %s of %s, in %s\n", json_get_count(report, "entries"),
           text_plural(json_get_count(report, "entries")), size_of(arena, report, "bytes"),
           size_of(arena, report, "max_size"), render_text(report, "dir"));
    print_store_problem(report);
}

static void print_remote(const json_t *remote)
{
    printf("Remote %s%s: %" PRIu64 " hits, %" PRIu64 " uploads (%" PRIu64 " pending), %" PRIu64
           " errors%s\n",
           render_text(remote, "url"), json_get_flag(remote, "read_only") ? " (read-only)" : "",
           json_get_count(remote, "hits"), json_get_count(remote, "uploads"),
           json_get_count(remote, "uploads_pending"), json_get_count(remote, "errors"),
           json_get_flag(remote, "backing_off") ? ", backing off" : "");
    if (json_get_count(remote, "denied") > 0)
        printf("    reads denied with 403 AccessDenied: %" PRIu64
               " (missing entries, or no right to read them)\n",
               json_get_count(remote, "denied"));
    if (json_get_text(remote, "last_read_error") != NULL)
        printf("    last read error: %s\n", render_text(remote, "last_read_error"));
    if (json_get_text(remote, "last_upload_error") != NULL)
        printf("    last upload error: %s\n", render_text(remote, "last_upload_error"));
}

static void print_helper(const json_t *helper)
{
    const json_t *toolchains = json_object_get(helper, "toolchains");
    const uint64_t jobs = json_get_count(helper, "jobs");
    printf("    helper %s, %" PRIu64 " job%s%s:", render_text(helper, "name"), jobs,
           text_plural(jobs), json_get_flag(helper, "believed") ? "" : ", not believed");
    for (size_t i = 0; i < json_array_size(toolchains); i++) {
        const json_t *toolchain = json_array_get(toolchains, i);
        printf("%s %s (%.16s)", i > 0 ? "," : "", render_text(toolchain, "name"),
               render_text(toolchain, "identity"));
    }
    putchar('\n');
}

static void print_queue(const json_t *queue)
{
    const json_t *helpers = json_object_get(queue, "helpers");
    const json_t *distrusted = json_object_get(queue, "distrusted");
    printf("Queue %s%s: %zu helper%s, %" PRIu64 " sent, %" PRIu64 " done, %" PRIu64
           " taken back, %" PRIu64 " pending, %" PRIu64 " errors\n",
           render_text(queue, "url"), json_get_flag(queue, "connected") ? "" : " (not connected)",
           json_array_size(helpers), text_plural(json_array_size(helpers)),
           json_get_count(queue, "sent"), json_get_count(queue, "done"),
           json_get_count(queue, "taken_back"), json_get_count(queue, "pending"),
           json_get_count(queue, "errors"));
    for (size_t i = 0; i < json_array_size(helpers); i++)
        print_helper(json_array_get(helpers, i));
    for (size_t i = 0; i < json_array_size(distrusted); i++) {
        const json_t *helper = json_array_get(distrusted, i);
        printf("    %s gave another module than this machine. Its results that left the cache: "
               "%" PRIu64 ".\n",
               render_text(helper, "name"), json_get_count(helper, "results_revoked"));
    }
    if (json_get_text(queue, "last_error") != NULL)
        printf("    last error: %s\n", render_text(queue, "last_error"));
}

void render_status(struct arena *arena, const json_t *report)
{
    if (!json_get_flag(report, "running")) {
        printf("No daemon is running for %s.\n", render_text(report, "dir"));
        return;
    }
    const json_t *jobs = json_object_get(report, "jobs");
    const json_t *servers = json_object_get(report, "fork_servers");
    const json_t *remotes = json_object_get(report, "remotes");
    const json_t *queues = json_object_get(report, "queues");
    printf("shaderd %s, pid %" PRIu64 ", up for %s, using %s, serving %s\n",
           render_text(report, "version"), json_get_count(report, "pid"),
           units_duration(arena, json_get_count(report, "uptime_ms")),
           size_of(arena, report, "resident_bytes"), render_text(report, "dir"));
    printf("Jobs: %zu running of %" PRIu64 ", %" PRIu64 " waiting. Workers: %" PRIu64 ".\n",
           json_array_size(jobs), json_get_count(report, "job_limit"),
           json_get_count(report, "waiting"), json_get_count(report, "workers"));
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        printf("    %s -> %s, for %s\n", render_text(job, "source"), render_text(job, "output"),
               units_duration(arena, json_get_count(job, "running_ms")));
    }
    for (size_t i = 0; i < json_array_size(servers); i++) {
        const json_t *server = json_array_get(servers, i);
        printf("Fork server: %s (%s), using %s. Compiles: %" PRIu64 ". Checks: %" PRIu64 ".\n",
               render_text(server, "toolchain"), render_text(server, "tables"),
               size_of(arena, server, "resident_bytes"), json_get_count(server, "compiles"),
               json_get_count(server, "checks"));
    }
    for (size_t i = 0; i < json_array_size(remotes); i++)
        print_remote(json_array_get(remotes, i));
    for (size_t i = 0; i < json_array_size(queues); i++)
        print_queue(json_array_get(queues, i));
    print_store_problem(report);
}

void render_stop(struct arena *arena, const json_t *report)
{
    if (json_get_flag(report, "stopped"))
        printf("Stopped the daemon with pid %" PRIu64 ".\n", json_get_count(report, "pid"));
    else
        render_status(arena, report);
}

void render_toolchain(struct arena *arena, const json_t *report)
{
    const json_t *files = json_object_get(report, "files");
    const char *identity = json_get_text(report, "identity");
    const char *mode = "no, the client runs it every time";
    if (!json_get_flag(report, "usable"))
        mode = "no, and it cannot be used";
    else if (json_get_flag(report, "cached"))
        mode = "no, the client runs it on a miss";
    printf("Toolchain: %s\nWhy:       %s\nResident:  %s\nShares:    %s\nIdentity:  %s\nFiles:\n",
           render_text(report, "toolchain"), render_text(report, "why"),
           json_get_flag(report, "resident")
               ? (json_get_flag(report, "fork_server") ? "yes, as a fork server during a build"
                                                       : "yes")
               : arena_printf(arena, "%s: %s", mode, render_text(report, "limitation")),
           json_get_flag(report, "deduplicates")
               ? "yes, between equivalent requests"
               : arena_printf(arena, "no: %s", render_text(report, "deduplication_limitation")),
           identity != NULL ? identity : "not known, so nothing is cached");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        printf("    %.16s  %s\n", render_text(file, "digest"), render_text(file, "path"));
    }
}

void render_cleanup(struct arena *arena, const json_t *report)
{
    printf("Results removed: %" PRIu64 ". Left: %" PRIu64 ". The cache went from %s to %s.\n",
           json_get_count(report, "entries_before") - json_get_count(report, "entries"),
           json_get_count(report, "entries"), size_of(arena, report, "bytes_before"),
           size_of(arena, report, "bytes"));
    print_store_problem(report);
}

void render_verify(struct arena *arena, const json_t *report)
{
    (void)arena;
    if (json_get_flag(report, "database_damaged"))
        puts("The database was damaged. It has been set aside, and a new one started.");
    else
        printf("Records checked: %" PRIu64 ". Damaged, and removed: %" PRIu64 ".\n",
               json_get_count(report, "checked"), json_get_count(report, "damaged"));
    print_store_problem(report);
}
