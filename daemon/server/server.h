/* The team server. It runs libmicrohttpd on libuv's loop, and gives every connection a deadline. */
#pragma once

#include "proto/program/settings.h"

/* The team server's command-line options. An option that was not given is null. */
struct server_options {
    const char *address;
    const char *read_token_file;
    const char *write_token_file;
    const char *tls_certificate_file;
    const char *tls_key_file;
};

/* Serves until a signal arrives, and returns the exit status. */
int server_run(const struct server_options *options, struct settings *settings);
