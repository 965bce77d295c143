/* Stands in for glslang: the same files, streams and exit status. */
#pragma once

#include "client/compilers/invocation.h"

void glslang_prepare(struct invocation *invocation, struct sources *sources);
int glslang_emit(struct invocation *invocation, struct buf *errors);
