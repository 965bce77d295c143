#include "client/reports/query.h"

#include "client/core/link.h"

#include <errno.h>

enum { MAX_ATTEMPTS = 3 };

bool query_found_none(int error)
{
    return error == ENOENT || error == ECONNREFUSED || error == ENOTDIR;
}

static int open_for(struct link *link, const struct setup *setup, enum query_kind kind)
{
    if (kind == QUERY_STATUS || kind == QUERY_STOP)
        return link_open_running(link, setup);
    const bool is_disabled = settings_is_on(&setup->settings, SETTING_DISABLE);
    const int error =
        kind == QUERY_TOOLCHAIN && is_disabled ? EPERM : link_open_shared(link, setup);
    return error != 0 && kind == QUERY_TOOLCHAIN ? link_open_private(link, setup) : error;
}

static json_t *exchange(struct link *link, const struct query *query, int *error)
{
    struct buf frames = {0};
    message_put_query(&frames, query);
    link_queue(link, &frames);
    json_t *report = NULL;
    enum link_status status = link_flush(link);
    while (status == LINK_SOUND && (report == NULL || query->kind == QUERY_STOP)) {
        status = link_wait(link, -1, -1);
        for (struct frame frame; report == NULL && link_next(link, &frame);) {
            if (frame.type == MESSAGE_REPORT)
                report = json_loadb(frame.payload.data, frame.payload.size, JSON_ALLOW_NUL, NULL);
        }
    }
    *error = status == LINK_HUNG ? ETIMEDOUT : ECONNRESET;
    return report;
}

json_t *query_daemon(const struct setup *setup, enum query_kind kind, uint32_t limit, int *error)
{
    const struct query query = {kind, limit, setup->toolchain};
    json_t *report = NULL;
    *error = ECONNRESET;
    for (int attempt = 0; report == NULL && *error == ECONNRESET && attempt < MAX_ATTEMPTS;
         attempt++) {
        struct link link;
        link_init(&link);
        *error = open_for(&link, setup, kind);
        if (*error == 0)
            report = exchange(&link, &query, error);
        link_close(&link);
    }
    return report;
}
