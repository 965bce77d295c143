#include "cache/remote/backend.h"

#include "build_config.h"

#if HAS_TEAM_CACHE
#include <curl/curl.h>
#endif

static enum backend_status refuse(struct backend *backend, struct backend_call *call)
{
    (void)backend;
    call->cause = HAS_TEAM_CACHE ? "the URL's scheme is unknown" : NO_TEAM_CACHE_MESSAGE;
    return BACKEND_FAILED;
}

struct backend *backend_new(const struct remote_config *config, const atomic_bool *is_stopping)
{
    static struct backend missing = {.get = refuse, .put = refuse};
#if HAS_TEAM_CACHE
#define CHOOSE(scheme, kind)                     \
    if (text_after(config->url, scheme) != NULL) \
        return backend_new_##kind(config, is_stopping);
    REMOTE_SCHEMES(CHOOSE)
#else
    (void)config, (void)is_stopping;
#endif
    return &missing;
}

void backends_init(void)
{
#if HAS_TEAM_CACHE
    curl_global_init(CURL_GLOBAL_DEFAULT);
#endif
}

void backends_close(void)
{
#if HAS_TEAM_CACHE
    curl_global_cleanup();
#endif
}
