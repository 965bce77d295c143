/* Finds every path at which slangc could look for a request, and what its key must hold besides. */
#pragma once

#include "client/includes/candidate_search.h"

/* Implements the `search` operation of struct candidate_rules. */
void slang_search(struct candidate_search *search);
