/*
 * Replaces the Redis back end on Windows, where the version of hiredis that shaderd uses does not
 * build.
 */
#include "cache/remote/backend.h"

static enum backend_status refuse(struct backend *backend, struct backend_call *call)
{
    (void)backend;
    call->cause = "redis:// is not supported on Windows; use http://, https:// or s3://";
    return BACKEND_FAILED;
}

struct backend *backend_new_redis(const struct remote_config *config,
                                  const atomic_bool *is_stopping)
{
    static struct backend missing = {.get = refuse, .put = refuse};
    (void)config, (void)is_stopping;
    return &missing;
}
