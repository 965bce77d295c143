/* Declares glslc's operations for struct compiler, which client/exec/compiler.h describes. */
#pragma once

#include "client/compilers/glslc/command.h"
#include "client/compilers/invocation.h"

void glslc_prepare(struct invocation *invocation, struct sources *sources);
struct strings glslc_run_arguments(struct arena *arena, const struct request *request,
                                   const char *depfile);
void glslc_read_messages(struct arena *arena, const struct request *request, struct result *result);
int glslc_emit(struct invocation *invocation, struct buf *errors);
