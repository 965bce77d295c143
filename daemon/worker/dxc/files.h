/* Gives DXC a request's files. The objects live in an arena, so they need no reference counts. */
#pragma once

#include "daemon/worker/dxc/api.h"
#include "daemon/worker/request_files.h"

/* Returns a blob that borrows `bytes`. Like a file that DXC reads itself, it has no encoding. */
struct dxc_blob *dxc_files_blob(struct arena *arena, struct slice bytes);

/* Returns an include handler that answers from `files` alone. */
struct dxc_includer *dxc_files_includer(struct request_files *files);
