/* What is particular to S3 and compatible storage: addresses, signatures and error codes. */
#pragma once

#include "proto/message.h"

#include <curl/curl.h>

/* Whether the URL starts with s3://. */
bool s3_is_configured(const struct remote_config *config);

/* The URL of the bucket and prefix. It ends with a slash. */
const char *s3_base_url(struct arena *arena, const struct remote_config *config, CURL *curl);

/* Makes libcurl sign the next request. Without keys it does nothing, as for a public bucket. */
void s3_sign(struct arena *arena, const struct remote_config *config, CURL *curl, struct slice body,
             struct strings *headers);

/* The code in an error's body, such as "AccessDenied", or "". */
const char *s3_error_code(struct arena *arena, struct slice body);
