/* Compiles one variant of a manifest again whenever a file that it was made from changes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reloader;

/* `id` and `axes` are as for the embedded set's look-up. All three arguments are borrowed. */
struct reloader *reloader_open(const char *manifest, const char *id, const char *const *axes);

/* Frees the code that reloader_poll() gave. */
void reloader_close(struct reloader *reloader);

/*
 * Call it once a frame: it waits for no compile. If a new module is ready, it sets `code` and
 * `size`, frees the module that it gave before, and returns true. A mistake in a shader or in the
 * manifest is printed on standard error, and leaves both as they are.
 */
bool reloader_poll(struct reloader *reloader, const uint32_t **code, size_t *size);
