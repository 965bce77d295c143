/* Compiles requests with a libshaderc that stays resident. */
#pragma once

#include "daemon/worker/shaderc_api.h"

/* Serves the daemon until it closes the connection, and returns the exit status. */
int compile_serve(const struct shaderc_api *functions);
