/* Connects and logs in to redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or to rediss://. */
#pragma once

#include "proto/base/arena.h"

#include <hiredis/hiredis.h>

struct redis_login {
    const char *url;
    const char *password; /* used if the URL has none; may be null */
    const char *ca_file;  /* the certificates to trust under TLS; null for the system's */
};

/* Blocks, and may run on any thread. Returns null and sets `cause`, which holds no secret. */
redisContext *redis_connect(struct arena *arena, const struct redis_login *login,
                            int connect_timeout_ms, int reply_timeout_ms, const char **cause);

/* Gives only the error's code, because its text may repeat the command, with a password. */
const char *redis_describe_error(struct arena *arena, const redisReply *reply);

/*
 * Whether the reply shows that the server is not the primary, as after a failover. Only a new
 * connection can reach the server that the URL's host name now leads to.
 */
bool redis_is_demoted(const redisReply *reply);
