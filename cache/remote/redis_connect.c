#include "cache/remote/redis_connect.h"

#include "build_config.h"
#include "proto/base/mem.h"

#include <curl/curl.h>
#include <string.h>
#if HAS_REDIS_TLS
#include <hiredis/hiredis_ssl.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#endif

enum { DEFAULT_PORT = 6379 };

struct address {
    const char *host;
    uint64_t port;
    const char *user;
    const char *password;
    const char *database;
};

static struct timeval timeval_of(int milliseconds)
{
    return (struct timeval){milliseconds / 1000, (int)(milliseconds % 1000) * 1000};
}

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    const char *copy = text != NULL && text[0] != '\0' ? arena_text(arena, text) : NULL;
    curl_free(text);
    return copy;
}

static bool parse_address(struct arena *arena, const struct redis_login *login,
                          struct address *address)
{
    CURLU *url = mem_check(curl_url());
    curl_url_set(url, CURLUPART_URL, login->url, CURLU_NON_SUPPORT_SCHEME);
    const char *port = url_part(arena, url, CURLUPART_PORT, 0);
    const char *path = url_part(arena, url, CURLUPART_PATH, 0);
    const char *password = url_part(arena, url, CURLUPART_PASSWORD, CURLU_URLDECODE);
    *address = (struct address){
        .host = url_part(arena, url, CURLUPART_HOST, 0),
        .port = DEFAULT_PORT,
        .user = url_part(arena, url, CURLUPART_USER, CURLU_URLDECODE),
        .password = password != NULL ? password : login->password,
        .database = path != NULL && path[1] != '\0' ? path + 1 : NULL,
    };
    curl_url_cleanup(url);
    if (address->host != NULL && address->host[0] == '[')
        address->host =
            arena_printf(arena, "%.*s", (int)strlen(address->host) - 2, address->host + 1);
    return address->host != NULL &&
           (port == NULL || text_to_number(port, 10, UINT16_MAX, &address->port));
}

#if HAS_REDIS_TLS
/* Sets TLS up directly, because hiredis's own TLS context accepts a certificate for any host. */
static const char *start_tls(struct arena *arena, redisContext *context, const char *host,
                             const char *ca_file)
{
    SSL_CTX *settings = mem_check(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    const bool has_roots = ca_file != NULL ? SSL_CTX_load_verify_locations(settings, ca_file, NULL)
                                           : SSL_CTX_set_default_verify_paths(settings);
    SSL *tls = has_roots ? mem_check(SSL_new(settings)) : NULL;
    SSL_CTX_free(settings);
    if (tls == NULL)
        return "cannot read the certificates to trust";
    const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host);
    if ((is_address ||
         (SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, mem_unconst(host)))) &&
        redisInitiateSSL(context, tls) == REDIS_OK)
        return NULL;
    SSL_free(tls);
    return arena_printf(arena, "cannot start TLS: %s", context->errstr);
}
#else
static const char *start_tls(struct arena *arena, redisContext *context, const char *host,
                             const char *ca_file)
{
    (void)arena, (void)context, (void)host, (void)ca_file;
    return NO_REDIS_TLS_MESSAGE;
}
#endif

const char *redis_describe_error(struct arena *arena, const redisReply *reply)
{
    return arena_printf(arena, "the server answered %.*s", (int)strcspn(reply->str, " "),
                        reply->str);
}

bool redis_is_demoted(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_ERROR && (text_after(reply->str, "READONLY") != NULL ||
                                                text_after(reply->str, "MASTERDOWN") != NULL);
}

/* Frees `reply`. Returns what went wrong, or null. */
static const char *check_reply(struct arena *arena, const redisContext *context, redisReply *reply)
{
    if (reply == NULL)
        return arena_printf(arena, "no answer: %s", context->errstr);
    const char *cause =
        reply->type == REDIS_REPLY_ERROR ? redis_describe_error(arena, reply) : NULL;
    freeReplyObject(reply);
    return cause;
}

static const char *log_in(struct arena *arena, redisContext *context, const struct address *address)
{
    const char *cause = NULL;
    if (address->password != NULL)
        cause =
            check_reply(arena, context,
                        address->user != NULL
                            ? redisCommand(context, "AUTH %s %s", address->user, address->password)
                            : redisCommand(context, "AUTH %s", address->password));
    if (cause == NULL && address->database != NULL)
        cause = check_reply(arena, context, redisCommand(context, "SELECT %s", address->database));
    return cause;
}

redisContext *redis_connect(struct arena *arena, const struct redis_login *login,
                            int connect_timeout_ms, int reply_timeout_ms, const char **cause)
{
    struct address address;
    if (!parse_address(arena, login, &address)) {
        *cause = "the URL is malformed";
        return NULL;
    }
    redisContext *context = mem_check(
        redisConnectWithTimeout(address.host, (int)address.port, timeval_of(connect_timeout_ms)));
    const char *problem = NULL;
    if (context->err != 0 || redisSetTimeout(context, timeval_of(reply_timeout_ms)) != REDIS_OK)
        problem = arena_printf(arena, "cannot connect: %s", context->errstr);
    else if (text_after(login->url, "rediss://") != NULL)
        problem = start_tls(arena, context, address.host, login->ca_file);
    if (problem == NULL)
        problem = log_in(arena, context, &address);
    if (problem == NULL)
        return context;
    *cause = problem;
    redisFree(context);
    return NULL;
}
