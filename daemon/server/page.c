#include "daemon/server/page.h"

#include "build_config.h"
#include "proto/base/units.h"

#include <inttypes.h>

enum { BAR_WIDTH = 10, CHART_HEIGHT = 100 };

static const char head[] =
    "<!doctype html><html lang=en><meta charset=utf-8>"
    "<meta name=viewport content='width=device-width,initial-scale=1'>"
    "<meta http-equiv=refresh content=30><title>shaderd team cache</title><style>"
    ":root{color-scheme:light dark}"
    "body{font:16px/1.4 system-ui,sans-serif;max-width:46rem;margin:2rem auto;padding:0 1rem}"
    "dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(12rem,1fr));gap:1rem}"
    "dt,small,footer{color:#777}dd{margin:0;font-size:1.6rem}small{display:block;font-size:.9rem}"
    "h2{font-size:1rem;margin:2rem 0 .5rem}footer{margin-top:2rem}"
    "svg{width:100%}text{font-size:11px;fill:#777}line{stroke:#8884}"
    ".hit{fill:#2a7de1}.miss{fill:#e8a33d}</style><h1>shaderd team cache</h1>";

static void put_figure(struct buf *out, const char *name, const char *value, const char *note)
{
    buf_printf(out, "<div><dt>%s<dd>%s<small>%s</small></div>", name, value, note);
}

static void put_figures(struct buf *out, const uint64_t *values)
{
    struct arena arena = {0};
    const uint64_t lookups = values[METRIC_HITS] + values[METRIC_MISSES];
    const double rate = metrics_hit_rate(values[METRIC_HITS], values[METRIC_MISSES]);
    buf_puts(out, "<dl>");
    put_figure(
        out, "Hit rate", lookups > 0 ? arena_printf(&arena, "%.1f%%", 100 * rate) : "&ndash;",
        arena_printf(&arena, "%" PRIu64 " of %" PRIu64 " look-ups", values[METRIC_HITS], lookups));
    put_figure(out, "Size", units_size(&arena, values[METRIC_BYTES]),
               arena_printf(&arena, "of %s, in %" PRIu64 " entries",
                            units_size(&arena, values[METRIC_MAX_SIZE]), values[METRIC_ENTRIES]));
    put_figure(out, "Traffic",
               arena_printf(&arena, "%s out", units_size(&arena, values[METRIC_SENT_BYTES])),
               arena_printf(&arena, "%s in, from %" PRIu64 " uploads",
                            units_size(&arena, values[METRIC_RECEIVED_BYTES]),
                            values[METRIC_UPLOADS]));
    buf_puts(out, "</dl>");
    arena_close(&arena);
}

static void put_bar(struct buf *out, size_t position, struct period period)
{
    const double hit_height = CHART_HEIGHT * metrics_hit_rate(period.hits, period.misses);
    buf_printf(out,
               "<g transform='translate(%zu)'><title>%" PRIu64 " hits, %" PRIu64 " misses</title>"
               "<rect class=miss width=%d height='%.1f'/>"
               "<rect class=hit width=%d y='%.1f' height='%.1f'/></g>",
               position * BAR_WIDTH, period.hits, period.misses, BAR_WIDTH - 2,
               CHART_HEIGHT - hit_height, BAR_WIDTH - 2, CHART_HEIGHT - hit_height, hit_height);
}

static void put_chart(struct buf *out, const struct metrics *metrics, enum span span,
                      uint64_t now_ms)
{
    const char *unit = span == SPAN_MINUTE ? "minute" : "hour";
    const int width = SERIES_LENGTH * BAR_WIDTH;
    buf_printf(
        out,
        "<h2>Hit rate by %s</h2><svg role=img aria-label='Hit rate by %s' viewBox='-40 -8 %d %d'>",
        unit, unit, width + 40, CHART_HEIGHT + 28);
    for (int percent = 0; percent <= 100; percent += 50) {
        const int y = CHART_HEIGHT * (100 - percent) / 100;
        buf_printf(out, "<line x2=%d y1=%d y2='%d'/><text x=-6 y=%d text-anchor=end>%d%%</text>",
                   width, y, y, y + 4, percent);
    }
    for (size_t age = 0; age < SERIES_LENGTH; age++) {
        const struct period period = metrics_period(metrics, span, age, now_ms);
        if (period.hits + period.misses > 0)
            put_bar(out, SERIES_LENGTH - 1 - age, period);
    }
    buf_printf(out, "<text y=%d>%d %ss ago</text><text x=%d y=%d text-anchor=end>now</text></svg>",
               CHART_HEIGHT + 16, SERIES_LENGTH, unit, width, CHART_HEIGHT + 16);
}

void page_put(struct buf *out, const struct metrics *metrics, uint64_t now_ms)
{
    struct arena arena = {0};
    buf_puts(out, head);
    put_figures(out, metrics->values);
    put_chart(out, metrics, SPAN_MINUTE, now_ms);
    put_chart(out, metrics, SPAN_HOUR, now_ms);
    buf_printf(out,
               "<footer>Hits are blue, and misses orange. shaderd " VERSION ", up for %s. "
               "<a href=stats>JSON</a> &middot; <a href=metrics>Prometheus</a></footer></html>\n",
               units_duration(&arena, metrics->values[METRIC_UPTIME] * 1000));
    arena_close(&arena);
}
