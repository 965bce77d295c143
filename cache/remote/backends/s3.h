/* The parts of the HTTP back end that are particular to S3: URLs, signatures and error codes. */
#pragma once

#include "proto/message.h"

#include <curl/curl.h>

/* Returns whether the configured URL starts with s3://. */
bool s3_is_configured(const struct remote_config *config);

/* Returns the HTTP URL of the bucket and prefix, which ends with a slash. */
const char *s3_base_url(struct arena *arena, const struct remote_config *config, CURL *curl);

/*
 * Makes libcurl sign the next request. Does nothing if no AWS keys are configured, as for a public
 * bucket.
 */
void s3_sign(struct arena *arena, const struct remote_config *config, CURL *curl, struct slice body,
             struct strings *headers);

/* Returns the code in an error response's body, such as "AccessDenied", or "" if there is none. */
const char *s3_error_code(struct arena *arena, struct slice body);
