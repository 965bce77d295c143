/* A private folder for the files that shaderd exchanges with a real compiler. */
#pragma once

#include "client/exec/setup.h"

/*
 * Makes the folder in the first place that has room: $TMPDIR, /tmp, or the cache's folder. Its path
 * is absolute and normalized. Returns 0 or an errno value. After a success, the caller must remove
 * the folder with file_remove_tree().
 */
int temporary_folder_make(struct arena *arena, const struct setup *setup, const char **folder);

/*
 * Returns whether a file can be written in `folder` now. The check is needed because compilers
 * report success after a write that failed.
 */
bool temporary_folder_has_room(struct arena *arena, const char *folder);
