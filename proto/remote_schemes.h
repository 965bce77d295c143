/* The kinds of team cache: each URL scheme, and its back end's file in cache/remote/backends/. */
#pragma once

#define REMOTE_SCHEMES(X) \
    X("http://", http)    \
    X("https://", http)   \
    X("s3://", http)      \
    X("redis://", redis)  \
    X("rediss://", redis)

#define REMOTE_SCHEMES_IN_WORDS "an http://, https://, s3://, redis:// or rediss:// URL"
#define QUEUE_SCHEMES_IN_WORDS "a redis:// or rediss:// URL"
