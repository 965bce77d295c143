/*
 * Tries every path at which DXC could look for an include. DXC looks for "x.h" beside the including
 * file, then beside each file that led to that one, and then in the -I folders. It looks for <x.h>
 * in the -I folders, and then among its built-in headers. If that fails, it searches as for "x.h",
 * only to give a better error message.
 */
#pragma once

#include "client/includes/candidate_search.h"

/* Implements the `search` function of DXC's candidate rules. */
void dxc_search(struct candidate_search *search);
