/* Stands in for glslc: the same files, streams and exit status. */
#pragma once

#include "client/compilers/invocation.h"

void glslc_prepare(struct invocation *invocation, struct sources *sources);
int glslc_emit(struct invocation *invocation, struct buf *errors);
