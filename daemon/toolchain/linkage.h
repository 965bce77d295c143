/* What the dynamic linker would load for a program or a library. */
#pragma once

#include "proto/base/arena.h"

bool linkage_is_elf(struct slice bytes);

/* The dynamic linker that an ELF file names; null for a static program or a library. */
const char *linkage_interpreter(struct arena *arena, struct slice bytes);

/*
 * Lists the libraries for the file at `path`, in load order and without the C library's own.
 * `library_path` is an LD_LIBRARY_PATH, or null. False if one cannot be found. Blocks.
 */
bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, struct strings *libraries);
