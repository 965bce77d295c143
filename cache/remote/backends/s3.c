#include "cache/remote/backends/s3.h"

#include "cache/sha256.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

#define SCHEME "s3://"
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

enum { MAX_ERROR_SIZE = 1024, MAX_CODE_SIZE = 48 };

bool s3_is_configured(const struct remote_config *config)
{
    return text_after(config->url, SCHEME) != NULL;
}

static const char *region_of(const struct remote_config *config)
{
    return config->aws_region != NULL ? config->aws_region : "us-east-1";
}

/*
 * AWS prefers the bucket's name as part of the host name, but its wildcard certificate covers only
 * one DNS label there. A name that is not a single label, such as one with dots, therefore goes in
 * the URL's path. With a custom endpoint, the name always goes in the path.
 */
const char *s3_base_url(struct arena *arena, const struct remote_config *config, CURL *curl)
{
    const char *bucket = text_after(config->url, SCHEME);
    struct slice rest = slice_of(bucket);
    struct slice part = {0};
    struct buf url = {0};
    if (config->aws_endpoint != NULL) {
        buf_puts(&url, path_resolve(arena, config->aws_endpoint, ""));
    } else if (strspn(bucket, LOWER_CASE_AND_DIGITS "-") < strcspn(bucket, "/")) {
        buf_printf(&url, "https://s3.%s.amazonaws.com/", region_of(config));
    } else {
        slice_split(&rest, '/', &part);
        buf_printf(&url, "https://%.*s.s3.%s.amazonaws.com/", SLICE_FORMAT(part),
                   region_of(config));
    }
    while (slice_split(&rest, '/', &part)) {
        if (part.size == 0)
            continue;
        char *escaped = mem_check(curl_easy_escape(curl, part.data, (int)part.size));
        buf_printf(&url, "%s/", escaped);
        curl_free(escaped);
    }
    return arena_take(arena, &url).data;
}

void s3_sign(struct arena *arena, const struct remote_config *config, CURL *curl, struct slice body,
             struct strings *headers)
{
    if (config->aws_access_key == NULL || config->aws_secret_key == NULL)
        return;
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4,
                     arena_printf(arena, "aws:amz:%s:s3", region_of(config)));
    curl_easy_setopt(curl, CURLOPT_USERNAME, config->aws_access_key);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, config->aws_secret_key);
    /* AWS requires this header, and libcurl 7 does not add it. */
    const struct sha256 digest = sha256_of(body);
    VEC_PUSH(arena, headers,
             arena_printf(arena, "x-amz-content-sha256: %s", hash_hex(arena, SLICE_OVER(digest))));
    if (config->aws_session_token != NULL)
        VEC_PUSH(arena, headers,
                 arena_printf(arena, "x-amz-security-token: %s", config->aws_session_token));
}

/*
 * Accepts only a short word as the code, because reports print it, and an error's body may quote a
 * secret.
 */
const char *s3_error_code(struct arena *arena, struct slice body)
{
    body.size = MIN_OF(body.size, (size_t)MAX_ERROR_SIZE);
    const char *element = strstr(arena_copy(arena, body).data, "<Code>");
    if (element == NULL)
        return "";
    const char *code = element + strlen("<Code>");
    const size_t size = strspn(code, LOWER_CASE_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ.");
    const bool is_word = size <= MAX_CODE_SIZE && text_after(code + size, "</Code>") != NULL;
    return is_word ? arena_copy(arena, (struct slice){code, size}).data : "";
}
