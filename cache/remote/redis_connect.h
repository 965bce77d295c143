/* Connects and logs in to redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or to rediss://. */
#pragma once

#include "proto/base/arena.h"

#include <hiredis/hiredis.h>

struct redis_login {
    const char *url;
    const char *password; /* used if the URL has none; may be null */
    const char *ca_file;  /* the certificates to trust under TLS; null for the system's */
};

/*
 * Blocks until it is logged in, and may run on any thread. On failure, returns null and sets
 * `cause`, which never contains a secret.
 */
redisContext *redis_connect(struct arena *arena, const struct redis_login *login,
                            int connect_timeout_ms, int reply_timeout_ms, const char **cause);

/*
 * Describes an error by its code alone, because the full text may quote a command that holds a
 * password.
 */
const char *redis_describe_error(struct arena *arena, const redisReply *reply);

/*
 * Returns whether the reply shows that the server is not the primary, as after a failover. The
 * caller should then reconnect, because the URL's host name may now lead to the new primary.
 */
bool redis_is_demoted(const redisReply *reply);
