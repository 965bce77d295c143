#include "daemon/server/server.h"

#include "proto/program/cli.h"

#include <stdlib.h>

int server_run(const struct server_options *options, struct settings *settings)
{
    (void)options, (void)settings;
    return cli_fail(EXIT_FAILURE, "the team server runs only on Linux");
}
