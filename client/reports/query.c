#include "client/reports/query.h"

#include "client/exec/daemon_connection.h"

#include <errno.h>

enum { MAX_ATTEMPTS = 3 };

bool query_found_none(int error)
{
    return error == ENOENT || error == ECONNREFUSED || error == ENOTDIR;
}

static int open_for(struct daemon_connection *connection, const struct setup *setup,
                    enum query_kind kind)
{
    if (kind == QUERY_STATUS || kind == QUERY_STOP)
        return connection_open_running(connection, setup);
    const bool is_disabled = settings_is_on(&setup->settings, SETTING_DISABLE);
    const int error =
        kind == QUERY_TOOLCHAIN && is_disabled ? EPERM : connection_open_shared(connection, setup);
    return error != 0 && kind == QUERY_TOOLCHAIN ? connection_open_private(connection, setup)
                                                 : error;
}

static json_t *exchange(struct daemon_connection *connection, const struct query *query, int *error)
{
    struct buf frames = {0};
    message_put_query(&frames, query);
    connection_queue(connection, &frames);
    json_t *report = NULL;
    enum connection_status status = connection_flush(connection);
    while (status == CONNECTION_SOUND && (report == NULL || query->kind == QUERY_STOP)) {
        status = connection_wait(connection, NULL, -1);
        for (struct frame frame; report == NULL && connection_next(connection, &frame);) {
            if (frame.type == MESSAGE_REPORT)
                report = json_loadb(frame.payload.data, frame.payload.size, JSON_ALLOW_NUL, NULL);
        }
    }
    *error = status == CONNECTION_HUNG ? ETIMEDOUT : ECONNRESET;
    return report;
}

json_t *query_daemon(const struct setup *setup, enum query_kind kind, uint32_t limit, int *error)
{
    const struct query query = {kind, limit, setup->toolchain};
    json_t *report = NULL;
    *error = ECONNRESET;
    for (int attempt = 0; report == NULL && *error == ECONNRESET && attempt < MAX_ATTEMPTS;
         attempt++) {
        struct daemon_connection connection;
        connection_init(&connection);
        *error = open_for(&connection, setup, kind);
        if (*error == 0)
            report = exchange(&connection, &query, error);
        connection_close(&connection);
    }
    return report;
}
