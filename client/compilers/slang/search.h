/*
 * Finds every path at which slangc could look for a request's inputs. Also works out whether the
 * result may depend on paths, which the key must then hold.
 */
#pragma once

#include "client/includes/candidate_search.h"

/* Implements the `search` operation of struct candidate_rules. */
void slang_search(struct candidate_search *search);
