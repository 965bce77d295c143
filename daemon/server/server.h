/* The team server: libmicrohttpd on libuv's loop, with a deadline on every connection. */
#pragma once

#include "proto/program/settings.h"

/* Those that are not given are null. */
struct server_options {
    const char *address;
    const char *read_token_file;
    const char *write_token_file;
    const char *tls_certificate_file;
    const char *tls_key_file;
};

/* Serves until a signal comes, and returns the exit status. */
int server_run(const struct server_options *options, struct settings *settings);
